#include "vm/bytecode/type_flow.h"

#include <utility>

#include "vm/metadata/class.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

void push_type(std::string& slots, Type type) {
  if (type != Type::kVoid) slots += static_cast<char>(get_stack_type(type));
  if (is_wide(type)) slots += SlotTypes::kUnusable;
}

class Inference {
 public:
  Inference(const Method& method, const ControlFlow& flow)
      : method_(method), flow_(flow), entry_types_(flow.blocks.size()), states_(flow.blocks.size(), kUnreached) {}

  std::vector<SlotTypes> compute_fixed_point() {
    merge_into_block(0, compute_entry_types(method_).slots);
    while (first_changed_block_ < states_.size()) {
      unsigned block = first_changed_block_++;
      if (std::exchange(states_[block], states_[block] == kUnreached ? kUnreached : kStable) == kChanged)
        visit_block(block);
    }
    return std::move(entry_types_);
  }

 private:
  enum State : char { kUnreached, kChanged, kStable };

  void visit_block(unsigned index) {
    const BasicBlock& block = flow_.blocks[index];
    if (block.successors.empty() && block.catches.empty()) return;
    SlotTypes types = entry_types_[index];
    merge_into_handlers(block, types);
    for (int bci = block.start_bci; bci < block.end_bci;) {
      Bytecode bytecode = decode_bytecode(method_.bytecode, bci);
      types.apply_bytecode(method_, bytecode);
      bci = bytecode.next_bci;
      if (bytecode.is_store() && bci < block.end_bci) merge_into_handlers(block, types);
    }
    for (unsigned successor : block.successors) merge_into_block(successor, types.slots);
  }

  void merge_into_handlers(const BasicBlock& block, const SlotTypes& types) {
    if (block.catches.empty()) return;
    std::string handler_slots = types.slots.substr(0, method_.max_locals) + 'L';
    for (BasicBlock::Catch clause : block.catches) merge_into_block(clause.block, handler_slots);
  }

  void merge_into_block(unsigned block, const std::string& slots) {
    std::string& entry_slots = entry_types_[block].slots;
    bool has_changed = states_[block] == kUnreached;
    if (has_changed) entry_slots = slots;
    for (std::size_t slot = 0; slot < entry_slots.size(); ++slot) {
      if (entry_slots[slot] == slots[slot] || entry_slots[slot] == SlotTypes::kUnusable) continue;
      entry_slots[slot] = SlotTypes::kUnusable;
      has_changed = true;
    }
    if (!has_changed) return;
    states_[block] = kChanged;
    first_changed_block_ = std::min(first_changed_block_, block);
  }

  const Method& method_;
  const ControlFlow& flow_;
  std::vector<SlotTypes> entry_types_;
  std::vector<State> states_;
  unsigned first_changed_block_ = 0;
};

}  // namespace

StackEffect compute_stack_effect(const ConstantPool& pool, const Bytecode& bytecode) {
  if (const OpInfo& op_info = get_op_info(bytecode.op); !op_info.effect.empty()) {
    unsigned popped_count = 0;
    const char* cursor = op_info.effect.data();
    for (; *cursor != '>'; ++cursor) popped_count += get_type_slot_count(static_cast<Type>(*cursor));
    return {popped_count, cursor[1] != '\0' ? static_cast<Type>(cursor[1]) : Type::kVoid};
  }
  auto make_effect = [](unsigned popped_count, Type type) {
    return StackEffect{popped_count, type == Type::kVoid ? type : get_stack_type(type)};
  };
  if (bytecode.op == Op::kLdc) return make_effect(0, get_ldc_type(pool, bytecode.operand));
  if (bytecode.op == Op::kMultianewarray) return {static_cast<unsigned>(bytecode.second_operand), Type::kRef};
  if (bytecode.op == Op::kJsr) return {0, Type::kInt};
  std::string_view descriptor = pool.get_member(bytecode.operand).descriptor;
  switch (bytecode.op) {
    case Op::kGetstatic: return make_effect(0, get_descriptor_type(descriptor));
    case Op::kGetfield: return make_effect(1, get_descriptor_type(descriptor));
    case Op::kPutstatic: return {get_type_slot_count(get_descriptor_type(descriptor)), Type::kVoid};
    case Op::kPutfield: return {1 + get_type_slot_count(get_descriptor_type(descriptor)), Type::kVoid};
    default: {
      unsigned popped_count = bytecode.op == Op::kInvokestatic || bytecode.op == Op::kInvokedynamic ? 0 : 1;
      Type result = get_descriptor_type(for_each_parameter(
          descriptor, [&](auto type) { popped_count += get_type_slot_count(get_descriptor_type(type)); }));
      return make_effect(popped_count, result);
    }
  }
}

void SlotTypes::apply_bytecode(const Method& method, const Bytecode& bytecode) {
  if (is_shuffle(bytecode.op)) {
    Shuffle shuffle = get_shuffle(bytecode.op);
    std::string popped_types = slots.substr(slots.size() - shuffle.popped_count);
    slots.resize(slots.size() - shuffle.popped_count);
    for (char source : shuffle.pushed_order) slots += popped_types[source - '0'];
  } else {
    apply_bytecode(bytecode, compute_stack_effect(method.holder->pool, bytecode));
  }
}

void SlotTypes::apply_bytecode(const Bytecode& bytecode, StackEffect effect) {
  if (bytecode.is_store()) {
    unsigned stored_slot_count = get_type_slot_count(bytecode.get_local_type());
    int local = bytecode.operand;
    if (local > 0 && is_wide(static_cast<Type>(slots[local - 1]))) slots[local - 1] = kUnusable;
    for (unsigned half = 0; half < stored_slot_count; ++half)
      slots[local + half] = slots[slots.size() - stored_slot_count + half];
    slots.resize(slots.size() - stored_slot_count);
  } else if (bytecode.op == Op::kJsr) {
    slots += kUnusable;
  } else {
    slots.resize(slots.size() - effect.popped_slot_count);
    push_type(slots, effect.pushed_type);
  }
}

SlotTypes compute_entry_types(const Method& method) {
  SlotTypes entry;
  for (char type : method.argument_types) push_type(entry.slots, static_cast<Type>(type));
  entry.slots.resize(method.max_locals, SlotTypes::kUnusable);
  return entry;
}

std::vector<SlotTypes> infer_types(const Method& method, const ControlFlow& flow) {
  return Inference(method, flow).compute_fixed_point();
}

SlotTypes infer_types_before(const Method& method, int bci) {
  ControlFlow flow = build_control_flow(method);
  unsigned block = 0;
  while (bci < flow.blocks[block].start_bci || bci >= flow.blocks[block].end_bci) ++block;
  SlotTypes types = infer_types(method, flow)[block];
  for (int current_bci = flow.blocks[block].start_bci; current_bci < bci;) {
    Bytecode bytecode = decode_bytecode(method.bytecode, current_bci);
    types.apply_bytecode(method, bytecode);
    current_bci = bytecode.next_bci;
  }
  return types;
}

}  // namespace tessera::vm
