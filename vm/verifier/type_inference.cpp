// Verification by type inference, for class files without stack maps.
//
// It uses the same blocks as the translator, in which each call of a subroutine has its own copy. So the only special
// rule for subroutines is that a `ret` must hold the address that its copy returns to.

#include <format>
#include <set>

#include "vm/bytecode/control_flow.h"
#include "vm/verifier/method_checks.h"

namespace tessera::vm::verifier {
namespace {

class Inference {
 public:
  explicit Inference(const CheckedCode& code)
      : code_(code), flow_(build_control_flow(code.method)), entry_states_(flow_.blocks.size()) {}

  void compute_fixed_point() {
    state_ = make_entry_state(code_);
    state_.locals.resize(code_.method.max_locals);
    merge_into_block(0, {});
    while (!worklist_.empty()) visit_block(worklist_.extract(worklist_.begin()).value());
  }

 private:
  void visit_block(unsigned index) {
    const BasicBlock& block = flow_.blocks[index];
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a block is queued once it has an entry state
    state_ = *entry_states_[index];
    bool has_new_locals = true;
    for (int bci = block.start_bci; bci < block.end_bci;) {
      const Bytecode& bytecode = *code_.find_instruction(bci);
      if (has_new_locals) merge_into_handlers(block);
      has_new_locals = apply_instruction(code_, bytecode, state_);
      // A constructor that throws leaves its object partly initialized, so a handler gets both states.
      if (has_new_locals && bytecode.op == Op::kInvokespecial) merge_into_handlers(block);
      if (bytecode.op == Op::kRet &&
          state_.locals[bytecode.operand] !=
              SlotType(SlotType::kReturnAddress, flow_.blocks[block.successors[0]].start_bci)) {
        code_.throw_verify_error(bci, std::format("Register {} does not contain return address", bytecode.operand));
      }
      bci = bytecode.next_bci;
    }
    for (unsigned successor : block.successors) merge_into_block(successor, state_.stack);
  }

  void merge_into_handlers(const BasicBlock& block) {
    for (const BasicBlock::Catch& clause : block.catches) {
      SlotType catch_type = code_.get_catch_type(code_.method.handlers[clause.handler_index]);
      merge_into_block(clause.block, {&catch_type, 1});
    }
  }

  void merge_into_block(unsigned block, std::span<const SlotType> stack) {
    std::optional<TypeState>& entry = entry_states_[block];
    if (!entry) {
      code_.check_type_count(stored_type_count_ += state_.locals.size() + stack.size());
      entry = {state_.locals, {stack.begin(), stack.end()}, state_.is_this_uninitialized};
      worklist_.insert(block);
      return;
    }
    int bci = flow_.blocks[block].start_bci;
    if (stack.size() != entry->stack.size()) {
      code_.throw_verify_error(bci,
                               std::format("Inconsistent stack height {} != {}", stack.size(), entry->stack.size()));
    }
    bool has_changed = state_.is_this_uninitialized && !entry->is_this_uninitialized;
    entry->is_this_uninitialized |= state_.is_this_uninitialized;
    has_changed |= merge_slots(entry->locals, state_.locals);
    has_changed |= merge_slots(entry->stack, stack);
    for (const SlotType& operand : entry->stack) {
      if (operand.get_kind() == SlotType::kTop) code_.throw_verify_error(bci, "Mismatched stack types");
    }
    if (has_changed) worklist_.insert(block);
  }

  // Returns whether `entry_slots` has changed.
  bool merge_slots(std::vector<SlotType>& entry_slots, std::span<const SlotType> incoming_slots) const {
    bool has_changed = false;
    for (std::size_t slot = 0; slot < entry_slots.size(); ++slot) {
      SlotType merged_type = code_.hierarchy.merge_types(entry_slots[slot], incoming_slots[slot]);
      has_changed |= merged_type != entry_slots[slot];
      entry_slots[slot] = merged_type;
    }
    return has_changed;
  }

  const CheckedCode& code_;
  const ControlFlow flow_;
  std::vector<std::optional<TypeState>> entry_states_;  // by block
  std::set<unsigned> worklist_;                         // lowest block first, which converges fastest
  std::size_t stored_type_count_ = 0;
  TypeState state_;
};

}  // namespace

void check_types_by_inference(const CheckedCode& code) { Inference(code).compute_fixed_point(); }

}  // namespace tessera::vm::verifier
