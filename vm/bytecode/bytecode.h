// One decoded instruction of a class file.
#pragma once

#include "vm/bytecode/opcodes.h"
#include "vm/metadata/byte_reader.h"
#include "vm/metadata/types.h"

namespace tessera::vm {

// Short and wide forms are folded into one: iload_1 and wide iload are kIload, iconst_2 and bipush are kSipush,
// ldc_w and ldc2_w are kLdc, goto_w is kGoto and jsr_w is kJsr. `start[0]` is the opcode as written.
struct Bytecode {
  Op op;
  int bci;
  int next_bci;
  // A local, a constant pool index, a branch's or switch default's target bci, a pushed int, or newarray's type code.
  int operand;
  int second_operand;  // iinc's increment, multianewarray's dimensions, invokeinterface's count or a switch's number of
                       // cases
  const std::uint8_t* start;

  struct Case {
    std::int32_t key;
    int target;
  };
  Case get_switch_case(int index) const;

  bool is_load() const { return is_between(op, Op::kIload, Op::kAload); }
  bool is_store() const { return is_between(op, Op::kIstore, Op::kAstore); }
  bool is_conditional() const {
    return is_between(op, Op::kIfeq, Op::kIfAcmpne) || is_between(op, Op::kIfnull, Op::kIfnonnull);
  }
  bool is_switch() const { return op == Op::kTableswitch || op == Op::kLookupswitch; }
  bool is_return() const { return is_between(op, Op::kIreturn, Op::kReturn); }
  bool is_invoke() const { return is_between(op, Op::kInvokevirtual, Op::kInvokedynamic); }
  bool can_fall_through() const { return !is_between(op, Op::kGoto, Op::kReturn) && op != Op::kAthrow; }
  // For a load or store.
  Type get_local_type() const { return static_cast<Type>("IJFDL"[op - (is_load() ? Op::kIload : Op::kIstore)]); }
  Type get_newarray_type() const { return static_cast<Type>("ZCFDBSIJ"[operand - 4]); }

  // Calls `visit` with each bci that the instruction names as a target.
  template <class Visit>
  void for_each_target(Visit visit) const {
    if (is_conditional() || is_switch() || op == Op::kGoto || op == Op::kJsr) visit(operand);
    for (int index = 0; is_switch() && index < second_operand; ++index) visit(get_switch_case(index).target);
  }
};

// Throws BadClassFile, as a VerifyError, for an unknown opcode or one that runs past the end of the code.
Bytecode decode_bytecode(Bytes code, int bci);

// How the pop, dup and swap instructions rearrange slots: they pop `popped_count` slots and push those that
// `pushed_order` lists, where '0' is the deepest.
struct Shuffle {
  unsigned popped_count;
  std::string_view pushed_order;
};
inline bool is_shuffle(Op op) { return is_between(op, Op::kPop, Op::kSwap); }
Shuffle get_shuffle(Op op);

}  // namespace tessera::vm
