// An SSA node: one operation and the value that it produces.
#pragma once

#include <cstdint>
#include <span>

#include "vm/metadata/types.h"

namespace tessera::vm {
struct Class;
struct Method;
}  // namespace tessera::vm

namespace tessera::vm::jit {

struct Block;
struct Fact;
struct Node;

// In a register or stack slot, the upper half of an int, float or reference is always zero.
enum class Kind : std::uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

constexpr Kind to_kind(Type type) {
  switch (type) {
    case Type::kVoid: return Kind::kVoid;
    case Type::kLong: return Kind::kLong;
    case Type::kFloat: return Kind::kFloat;
    case Type::kDouble: return Kind::kDouble;
    case Type::kRef: return Kind::kRef;
    default: return Kind::kInt;
  }
}
constexpr bool is_floating(Kind kind) { return kind == Kind::kFloat || kind == Kind::kDouble; }
constexpr bool is_integral(Kind kind) { return kind == Kind::kInt || kind == Kind::kLong; }
constexpr bool is_wide(Kind kind) { return kind == Kind::kLong || kind == Kind::kDouble; }

// The names in ir/printer.cpp follow this order.
enum class Opcode : std::uint8_t {
  // Belong to no block and have no location.
  kConstant,  // `value` holds the bits, or for a reference the address of its root slot (0 is null)
  kClass,     // the right operand of a type test: `klass`, with its id in `value` and its depth in `index`
  kVirtual,   // an allocation that escape analysis removed: see VirtualObjectState

  kParameter,  // number `index`
  kPhi,
  kMaterialize,     // loads its constant input into a register
  kCatchException,  // reads and clears the pending exception

  // Pure.
  kAdd,
  kSub,
  kMul,
  kAnd,
  kOr,
  kXor,
  kShl,
  kShr,
  kUshr,
  kNeg,
  kAbs,  // floating-point only, like the next two
  kSqrt,
  kRound,  // `value` is a RoundingMode
  kMulHigh,
  kLeadingZeros,
  kTrailingZeros,
  kBitCount,
  kReverseBytes,
  kCompare,  // -1, 0 or 1; `value` is the result for NaN
  kConvert,
  kNarrow,  // an int to `type`
  kBitCast,
  kThread,
  // Pure, but safe only after the checks that precede them.
  kSelect,  // (left, right, if the test holds, if not)
  kDiv,
  kRem,  // integral only
  kLength,
  kClassOf,  // the address of an object's Class

  // Memory. The address is base + (index << shift) + value, where the base is an object or a long. An access with a
  // state deoptimizes if it faults.
  kLoad,             // (base, index?)
  kStore,            // (base, stored, index?)
  kCompareExchange,  // (base, new, expected, index); these three are for ints and longs
  kExchange,         // (base, new, index)
  kFetchAdd,         // (base, addend, index)
  kFence,            // a compiler-only barrier unless it is kVolatile
  kKeepAlive,
  kCallLeaf,  // calls the C++ function at `value`, which reaches no safepoint; all values are passed as integers

  kLoopEntry,    // holds the deoptimization state for checks hoisted out of the next loop
  kGuard,        // (left, right): deoptimizes unless the test holds
  kMonitorExit,  // has a state if it may fail

  // Safepoints.
  kNew,       // `value` is the header and `index` the size
  kNewArray,  // (length, header), with elements of `type`
  kMonitorEnter,
  kPoll,
  kCall,

  // Block terminators.
  kGoto,
  kBranch,     // (left, right): to the first successor if the test holds
  kSwitch,     // (case): `table` gives the successor for each of `index` cases
  kCallEdges,  // directly after a call: to the first successor if it returned, to the second if it threw
  kReturn,
  kUnwind,  // (exception)
  kTrap,    // (exception?): deoptimizes
};

enum class RoundingMode : std::uint8_t { kNearest, kDown, kUp };

// Each condition is adjacent to its negation. For floating-point operands the unsigned conditions also hold if the
// operands are unordered: kBelow means "less or unordered".
enum class Condition : std::uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
  // (object, kClass or the address of a Class)
  kInstance,
  kNotInstance,
  kCastable,  // null or an instance
  kNotCastable,
  // (object, array)
  kStorable,
  kNotStorable,
};

// Why compiled code deoptimized. MethodRecord stores the reasons per bci, and a recompilation does not repeat that
// speculation.
enum class DeoptReason : std::uint8_t {
  kUnlinked,
  kUnreached,
  kFailedCheck,
  kWrongType,
  kException,
  kIntrinsic,
  kHoisting
};

enum class Dispatch : std::uint8_t {
  kDirect,     // runs `method`
  kVirtual,    // through entry `index` of the receiver's vtable
  kInterface,  // selects `method` for the receiver, trying entry `index` of its interface_call_cache first
  kIndirect,   // the last input is the address of the Method
  kRuntime,    // `index` is a RuntimeEntry and `value` its operand; deoptimization here reexecutes the bytecode
};

// The static type of a reference. `klass` is never an interface, because the verifier does not check interface types.
struct RefType {
  Class* klass = nullptr;
  bool is_exact = false;
  bool is_non_null = false;
};

// The interpreter state needed to resume at a bytecode. Inlined methods share the state of their caller.
struct DeoptState {
  DeoptState* caller;
  Method* method;
  std::span<Node*> values;  // the locals, the monitor and the operand stack; null where dead
  std::uint16_t bci;
  std::uint16_t local_count;
  std::uint32_t visit_mark;  // see Graph::create_visit_mark
};

struct VirtualField {
  std::uint32_t offset;
  Type type;
};

// The layout for rematerializing an object that escape analysis removed.
struct VirtualObjectLayout {
  Class* klass;
  std::uint64_t header;
  std::uint32_t size_bytes;
  std::int32_t length;
  std::span<VirtualField> fields;
};

// The state of such an object at one node: a value for each field, then its lock count.
struct VirtualObjectState {
  Node* object;
  std::span<Node*> values;
  VirtualObjectState* next;
};

struct Node {
  enum Flag : std::uint16_t {
    kVolatile = 1U << 0,
    kWeak = 1U << 1,         // a load of Reference.referent
    kNoKeepAlive = 1U << 2,  // the same, without keeping the referent alive
    kBarrier = 1U << 3,      // a heap reference access that the emitter expands with its barrier; see insert_barriers
    kExact = 1U << 4,        // a kClass that subclasses do not match
    kLeftNonNull = 1U << 5,  // of a type test
    kHasHandler = 1U << 6,   // an exception handler or a synchronized method in this frame covers the node
    kMethodLock = 1U << 7,   // the monitor of a synchronized method
    kBuiltin = 1U << 8,      // a leaf call of Native::invoke
    kReadOnly = 1U << 9,     // a leaf call that writes nothing that Java can see
    kImplicit = 1U << 10,    // an implicit null check: the next node faults on null
  };

  Opcode op;
  Kind kind;
  Condition condition;
  DeoptReason reason;
  Dispatch dispatch;
  Type type;  // in memory
  std::uint8_t shift;
  std::uint16_t flags;
  std::uint32_t id;
  std::int32_t index;
  std::int64_t value;
  std::span<Node*> inputs;
  union {
    // Two accesses may alias only if they have the same alias class. Null may alias any memory.
    const void* alias_class;
    Class* klass;  // for a constant object, the class that owns its slot
    Method* method;
    const std::uint32_t* table;
    const VirtualObjectLayout* virtual_layout;
  };
  RefType ref_type;
  Block* block;
  DeoptState* state;
  VirtualObjectState* object_states;
  Node* replacement;  // until Graph::apply_replacements
  Fact* facts;        // owned by the Simplifier

  bool is_op(Opcode opcode) const { return op == opcode; }
  bool is_op_in_range(Opcode first, Opcode last) const { return op >= first && op <= last; }
  bool has_flag(Flag flag) const { return (flags & flag) != 0; }

  bool is_constant() const { return op == Opcode::kConstant; }
  bool is_constant(std::int64_t expected) const { return is_constant() && value == expected; }
  bool is_object_constant() const { return is_constant() && kind == Kind::kRef && value != 0; }
  Ref get_constant_object() const { return *reinterpret_cast<const Ref*>(value); }  // only while the thread is running
  bool needs_location() const { return kind != Kind::kVoid && op > Opcode::kVirtual; }

  bool is_pure() const { return is_op_in_range(Opcode::kAdd, Opcode::kClassOf); }
  bool is_safepoint() const { return is_op_in_range(Opcode::kNew, Opcode::kCall); }
  bool has_test() const { return is_op(Opcode::kSelect) || is_op(Opcode::kGuard) || is_op(Opcode::kBranch); }
  bool is_plain_load() const { return is_op(Opcode::kLoad) && flags == 0; }
  // Whether the node kills all available loads: no value read before it may replace a load after it.
  bool clobbers_memory() const {
    if (is_op(Opcode::kLoad)) return has_flag(kVolatile);
    if (is_op(Opcode::kStore)) return has_flag(kVolatile) || alias_class == nullptr;
    if (is_op(Opcode::kCallLeaf)) return !has_flag(kReadOnly);
    return is_op_in_range(Opcode::kCompareExchange, Opcode::kFence) || is_op(Opcode::kMonitorEnter) ||
           is_op(Opcode::kCall);
  }
  // The index of a load or store, or null.
  Node* get_address_index() const { return inputs.size() > (is_op(Opcode::kLoad) ? 1U : 2U) ? inputs.back() : nullptr; }
};

inline Node* resolve_replacement(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

struct Test {
  Condition condition;
  Node* left;
  Node* right;

  static Test from_node(const Node* node) { return {node->condition, node->inputs[0], node->inputs[1]}; }
  bool is_type_test() const { return condition >= Condition::kInstance; }

  Test to_negated() const {
    unsigned opposite = static_cast<unsigned>(condition) ^ 1;
    if (is_floating(left->kind) && condition >= Condition::kLess) {
      opposite = condition >= Condition::kBelow ? opposite - 4 : opposite + 4;
    }
    return {static_cast<Condition>(opposite), left, right};
  }

  // The equivalent comparison with its operands swapped.
  Test to_commuted() const {
    constexpr std::uint8_t kCommuted[] = {0, 1, 4, 5, 2, 3, 8, 9, 6, 7};
    return {static_cast<Condition>(kCommuted[static_cast<unsigned>(condition)]), right, left};
  }
};

}  // namespace tessera::vm::jit
