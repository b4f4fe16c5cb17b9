// Traps, checks and exception edges.
#include <algorithm>

#include "vm/jit/frontend/parser.h"
#include "vm/linking/resolution.h"

namespace tessera::vm::jit {
namespace {

constexpr float kExceptionProbability = 1e-3F;

}  // namespace

void Parser::add_guard(Test test, DeoptReason reason) {
  Node* node = builder_.add_node(graph_.create_test(Opcode::kGuard, test));
  if (node == nullptr) return;
  node->reason = reason;
  node->state = get_state_before();
}

void Parser::add_trap(DeoptReason reason) {
  Node* node = graph_.create_node(Opcode::kTrap, Kind::kVoid);
  node->reason = reason;
  node->state = get_state_before();
  builder_.get_block()->frequency = builder_.get_block()->id == 0 ? 1 : 0;
  builder_.terminate_block(node);
}

void Parser::add_exception_trap(Node* exception) {
  Node* node = graph_.create_node(Opcode::kTrap, Kind::kVoid, {exception});
  node->reason = DeoptReason::kException;
  node->state = capture_state(get_stack_start());
  builder_.terminate_block(node);
}

void Parser::add_check(Test test, CheckError error, std::initializer_list<Node*> error_arguments) {
  if (!has_trapped(DeoptReason::kFailedCheck)) return add_guard(test, DeoptReason::kFailedCheck);
  if (builder_.evaluate_test(test) == true) return;
  const BranchTargets branch = builder_.add_branch(test, 1 - kExceptionProbability);
  builder_.resume_block(branch.if_false);
  Node* exception = call_runtime(RuntimeEntry::kNewCheckError, static_cast<std::int64_t>(error), error_arguments);
  exception->ref_type.is_non_null = true;
  throw_exception(exception);
  builder_.resume_block(branch.if_true);
}

void Parser::check_non_null(Node* object) {
  add_check({Condition::kNotEqual, object, graph_.get_null_constant()}, CheckError::kNull);
}

bool Parser::has_handler_or_monitor() const {
  return method_->flags.is_synchronized() || (step_ != nullptr && !step_->handler_steps.empty()) ||
         (caller_ != nullptr && caller_->has_handler_or_monitor());
}

bool Parser::is_exception_expected() const {
  auto has_run = [&](int step) { return step != ParsePlan::kNoStep && get_step_count(step) != 0; };
  return has_trapped(DeoptReason::kException) || std::ranges::any_of(step_->handler_steps, has_run) ||
         (caller_ != nullptr && caller_->is_exception_expected());
}

Node* Parser::add_safepoint(Node* node) {
  if (node->state == nullptr) node->state = get_state_before();
  if (has_handler_or_monitor()) node->flags |= Node::kHasHandler;
  return builder_.add_node(node);
}

Node* Parser::add_call_node(Node* call_node, DeoptState* state) {
  call_node->state = state;
  add_safepoint(call_node);
  if (call_node->has_flag(Node::kHasHandler) && is_exception_expected()) {
    Block* from = builder_.get_block();
    builder_.terminate_block(graph_.create_node(Opcode::kCallEdges, Kind::kVoid));
    Block* normal_successor = builder_.create_successor(from, from->frequency);
    builder_.resume_block(builder_.create_successor(from, from->frequency * kExceptionProbability));
    Node* exception = builder_.add_node(Opcode::kCatchException, Kind::kRef, {});
    exception->ref_type.is_non_null = true;
    throw_exception(exception);
    builder_.resume_block(normal_successor);
  }
  return call_node;
}

Node* Parser::call_runtime(RuntimeEntry entry, std::int64_t operand, Arguments arguments) {
  Node* call = graph_.create_node(Opcode::kCall, Kind::kRef, arguments);
  call->dispatch = Dispatch::kRuntime;
  call->index = static_cast<std::int32_t>(entry);
  call->value = operand;
  return add_call_node(call, get_state_before());
}

// Tries this method's handlers, then its callers'. Leaves the slots as they were.
void Parser::throw_exception(Node* exception) {
  const BasicBlock& block = analysis_.get_block(*step_);
  for (unsigned index = 0; index < block.catches.size(); ++index) {
    BranchTargets branch{builder_.get_block(), nullptr};
    if (const unsigned class_index = method_->handlers[block.catches[index].handler_index].catch_class_index) {
      Class* catch_class = find_resolved_entry<Class>(*method_->holder, class_index);
      if (catch_class == nullptr) return add_exception_trap(exception);
      branch = builder_.add_branch_or_fold(
          {Condition::kInstance, exception, builder_.create_class_operand(catch_class, false)}, 0.5F);
    }
    if (builder_.resume_block(branch.if_true)) {
      const int handler = step_->handler_steps[index];
      if (handler == ParsePlan::kNoStep || get_step_count(handler) == 0) {
        add_exception_trap(exception);
      } else {
        Node* const saved_operand = std::exchange(slots_[get_stack_start()], exception);
        const unsigned saved_stack_top = std::exchange(stack_top_, get_stack_start() + 1);
        jump_to_step(handler);
        slots_[get_stack_start()] = saved_operand;
        stack_top_ = saved_stack_top;
      }
    }
    if (!builder_.resume_block(branch.if_false)) return;
  }
  unlock_method();
  if (caller_ != nullptr) return caller_->throw_exception(exception);
  builder_.terminate_block(graph_.create_node(Opcode::kUnwind, Kind::kVoid, {exception}));
}

}  // namespace tessera::vm::jit
