// Unsafe, and so the atomics. The arguments are the Unsafe, the object, the offset and then the operands.
#include "gc/object/layout.h"
#include "vm/jit/frontend/intrinsic_call.h"
#include "vm/jit/runtime/leaf_calls.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;
using enum Opcode;

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
constexpr std::string_view kObjectAndOffset = "(Ljava/lang/Object;J";

Address make_unsafe_address(const IntrinsicCall& call, Type type) {
  const bool fits_displacement = call[2]->is_constant() && call[2]->value >= 0 && call[2]->value <= INT32_MAX;
  return fits_displacement ? Address{call[1], call[2]->value, type} : Address{call[1], 0, type, nullptr, call[2]};
}

// With a null object, the address may be in a truncated mapped file. The fault then deoptimizes, and the interpreter
// repeats the call and throws.
Node* deoptimize_on_fault(const IntrinsicCall& call, Node* access) {
  if (access->type != Type::kRef && !call.builder.compute_type(call[1]).is_non_null) {
    access->state = call.parser.get_state_before();
    access->reason = DeoptReason::kIntrinsic;
  }
  return access;
}

IntrinsicResult expand_unsafe_get(const IntrinsicCall& call) {
  const Type type = call.method->result_type;
  const Class* holder = call.builder.compute_type(call[1]).klass;
  const bool may_be_referent = type == Type::kRef && (holder == nullptr || !holder->is_array()) &&
                               (!call[2]->is_constant() || call[2]->value == gc::kReferentOffset);
  const bool is_ordered = call.method->name.ends_with("Volatile");
  const unsigned flags = (is_ordered ? Node::kVolatile : 0) | (may_be_referent ? Node::kWeak : 0);
  return deoptimize_on_fault(call, call.builder.add_load(make_unsafe_address(call, type), flags));
}

// A store without an alias class is not reordered with any other access, so on x86 it already has release semantics.
IntrinsicResult expand_unsafe_put(const IntrinsicCall& call) {
  const Address address = make_unsafe_address(call, Type{call.method->argument_types[3]});
  const unsigned flags = call.method->name.ends_with("Volatile") ? Node::kVolatile : 0;
  deoptimize_on_fault(call, call.builder.add_store(address, call[3], flags));
  return nullptr;
}

Node* add_compare_exchange(const IntrinsicCall& call) {
  if (call[3]->kind == Kind::kRef) {
    return call.builder.add_leaf_call(leaves::compare_exchange_ref, Kind::kRef, {call[1], call[2], call[3], call[4]});
  }
  return deoptimize_on_fault(
      call, call.builder.add_node(kCompareExchange, call[3]->kind, {call[1], call[4], call[3], call[2]}));
}

IntrinsicResult expand_compare_and_exchange(const IntrinsicCall& call) { return add_compare_exchange(call); }
IntrinsicResult expand_compare_and_set(const IntrinsicCall& call) {
  return call.builder.materialize_boolean({kEqual, add_compare_exchange(call), call[3]});
}

template <Opcode kOp>
IntrinsicResult expand_atomic_update(const IntrinsicCall& call) {
  if (call[3]->kind == Kind::kRef)
    return call.builder.add_leaf_call(leaves::exchange_ref, Kind::kRef, {call[1], call[2], call[3]});
  return deoptimize_on_fault(call, call.builder.add_node(kOp, call[3]->kind, {call[1], call[3], call[2]}));
}

template <unsigned kFlags>
IntrinsicResult expand_fence(const IntrinsicCall& call) {
  call.builder.add_node(kFence, Kind::kVoid, {})->flags = kFlags;
  return nullptr;
}

// clang-format off
constexpr Intrinsic kIntrinsics[] = {
  {kUnsafe, "getBoolean getByte getChar getShort getInt getLong getFloat getDouble getReference getBooleanVolatile "
            "getByteVolatile getCharVolatile getShortVolatile getIntVolatile getLongVolatile getFloatVolatile "
            "getDoubleVolatile getReferenceVolatile", kObjectAndOffset, expand_unsafe_get},
  {kUnsafe, "getCharUnaligned getShortUnaligned getIntUnaligned getLongUnaligned", "(Ljava/lang/Object;J)", expand_unsafe_get},
  {kUnsafe, "putBoolean putByte putChar putShort putInt putLong putFloat putDouble putReference putBooleanVolatile "
            "putByteVolatile putCharVolatile putShortVolatile putIntVolatile putLongVolatile putFloatVolatile "
            "putDoubleVolatile putReferenceVolatile putIntRelease putLongRelease putReferenceRelease putIntOpaque "
            "putLongOpaque putReferenceOpaque", kObjectAndOffset, expand_unsafe_put},
  {kUnsafe, "putCharUnaligned", "(Ljava/lang/Object;JC)", expand_unsafe_put},
  {kUnsafe, "putShortUnaligned", "(Ljava/lang/Object;JS)", expand_unsafe_put},
  {kUnsafe, "putIntUnaligned", "(Ljava/lang/Object;JI)", expand_unsafe_put},
  {kUnsafe, "putLongUnaligned", "(Ljava/lang/Object;JJ)", expand_unsafe_put},
  {kUnsafe, "compareAndSetInt compareAndSetLong compareAndSetReference", "", expand_compare_and_set},
  {kUnsafe, "compareAndExchangeInt compareAndExchangeLong compareAndExchangeReference", "", expand_compare_and_exchange},
  {kUnsafe, "getAndAddInt getAndAddLong", "", expand_atomic_update<kFetchAdd>},
  {kUnsafe, "getAndSetInt getAndSetLong getAndSetReference", "", expand_atomic_update<kExchange>},
  {kUnsafe, "loadFence storeFence", "", expand_fence<0>},
  {kUnsafe, "fullFence", "", expand_fence<Node::kVolatile>},
};
// clang-format on

}  // namespace

constinit const std::span<const Intrinsic> kUnsafeIntrinsics = kIntrinsics;

}  // namespace tessera::vm::jit
