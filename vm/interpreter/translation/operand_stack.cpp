#include "vm/interpreter/translation/operand_stack.h"

#include "vm/interpreter/handlers/handlers.h"

namespace tessera::vm {

void OperandStack::push_operand(Operand operand, Type type) {
  if (type != Type::kVoid) operands_.push_back(operand);
  if (is_wide(type)) operands_.push_back({Operand::kSecondHalf});
}

void OperandStack::apply_shuffle(Op op) {
  if (op == Op::kSwap) {
    apply_shuffle(Op::kDupX1);
    operands_.pop_back();
    return;
  }
  Shuffle pattern = get_shuffle(op);
  unsigned base_position = size() - pattern.popped_count;
  unsigned copy_count = pattern.pushed_order.size() - pattern.popped_count;
  if (pattern.pushed_order.empty()) {
    set_depth(base_position);
  } else if (copy_count == pattern.popped_count) {
    for (unsigned position = base_position; position < base_position + copy_count; ++position) {
      Operand copy = operands_[position];
      if (copy.kind == Operand::kMaterialized)
        copy = {Operand::kCopy, static_cast<std::uint16_t>(get_home_slot(position))};
      operands_.push_back(copy);
    }
  } else {
    // Shifts the operands up, starting at the top; the lowest positions then copy the new top.
    set_depth(size() + copy_count);
    for (unsigned position = size(); position-- > base_position;) {
      unsigned source =
          position >= base_position + copy_count ? position - copy_count : position + pattern.popped_count;
      Operand operand = operands_[source];
      if (operand.kind == Operand::kMaterialized ||
          (operand.kind == Operand::kCopy && operand.slot >= get_home_slot(base_position))) {
        emit_copy(get_home_slot(position), operand, source);
        operand = {};
      }
      operands_[position] = operand;
    }
  }
}

unsigned OperandStack::get_source_slot(unsigned position) {
  if (operands_[position].kind == Operand::kCopy) return operands_[position].slot;
  materialize_operands(position);
  return get_home_slot(position);
}

std::optional<std::int32_t> OperandStack::find_int32_constant(unsigned position) const {
  const Operand& operand = operands_[position];
  auto low_half = operand.constant.get_as<std::int32_t>();
  bool is_int32 = operand.kind == Operand::kConstant ||
                  (operand.kind == Operand::kWideConstant && operand.constant.get_as<std::int64_t>() == low_half);
  return is_int32 ? std::optional(low_half) : std::nullopt;
}

void OperandStack::emit_copy(unsigned slot, const Operand& operand, unsigned position) {
  if (operand.kind == Operand::kConstant) {
    builder_.emit_instruction(handlers::load_constant, slot, 0, operand.constant.get_as<std::int32_t>());
  } else if (operand.kind == Operand::kWideConstant) {
    builder_.emit_instruction<WideInstruction>(handlers::load_wide_constant, slot).constant = operand.constant;
  } else if (unsigned source = operand.kind == Operand::kCopy ? operand.slot : get_home_slot(position);
             source != slot) {
    builder_.emit_instruction(handlers::execute_move, slot, source);
  }
}

void OperandStack::materialize_operands(unsigned position) {
  if (operands_[position].kind == Operand::kSecondHalf) return;
  emit_copy(get_home_slot(position), operands_[position], position);
  operands_[position] = {};
}

void OperandStack::materialize_operands(unsigned first_position, unsigned end_position) {
  for (unsigned position = first_position; position < end_position; ++position) materialize_operands(position);
}

void OperandStack::materialize_local_copies(unsigned local, Type type, unsigned end_position) {
  for (unsigned position = 0; position < end_position; ++position) {
    const Operand& operand = operands_[position];
    if (operand.kind == Operand::kCopy && operand.slot - local < get_type_slot_count(type))
      materialize_operands(position);
  }
}

}  // namespace tessera::vm
