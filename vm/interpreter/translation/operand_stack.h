// The translator's abstract operand stack. A load or a constant emits no instruction: the stack only records the
// value's location, and the consuming instruction reads it from there.
//
// Invariants:
// 1. A copy's slot is a local, or a lower position whose value is materialized in its home slot.
// 2. Before a local is written, its copies are materialized.
// 3. At block boundaries, all operands are materialized.
#pragma once

#include "vm/bytecode/bytecode.h"
#include "vm/interpreter/translation/code_builder.h"

namespace tessera::vm {

struct Operand {
  enum Kind : std::uint8_t { kMaterialized, kCopy, kConstant, kWideConstant, kSecondHalf };

  Kind kind = kMaterialized;
  std::uint16_t slot = 0;  // of a copy
  Value constant = 0;
};

class OperandStack {
 public:
  OperandStack(CodeBuilder& builder, unsigned first_slot) : builder_(builder), first_slot_(first_slot) {}

  unsigned size() const { return operands_.size(); }
  const Operand& operator[](unsigned position) const { return operands_[position]; }
  unsigned get_home_slot(unsigned position) const { return first_slot_ + position; }

  void set_depth(unsigned depth) { operands_.resize(depth); }
  void push_operand(Operand operand, Type type);
  void apply_shuffle(Op op);

  // The slot from which an instruction reads the operand.
  unsigned get_source_slot(unsigned position);
  // The constant at `position`, if it is one that fits in 32 bits.
  std::optional<std::int32_t> find_int32_constant(unsigned position) const;

  void emit_copy(unsigned slot, const Operand& operand, unsigned position);
  void materialize_operands(unsigned position);
  void materialize_operands(unsigned first_position, unsigned end_position);
  // Maintains invariant 2 before a write of `local`, for the positions below `end_position`.
  void materialize_local_copies(unsigned local, Type type, unsigned end_position);

 private:
  CodeBuilder& builder_;
  unsigned first_slot_;
  std::vector<Operand> operands_;
};

}  // namespace tessera::vm
