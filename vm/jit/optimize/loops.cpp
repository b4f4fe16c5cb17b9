#include "vm/jit/optimize/loops.h"

#include <algorithm>

namespace tessera::vm::jit {

std::optional<CountedLoop> CountedLoop::match_loop(const Loop& loop) {
  constexpr std::int64_t kMaxStride = 1 << 16;
  const Block* header = loop.header;
  if (!header->get_terminator()->is_op(Opcode::kBranch)) return std::nullopt;
  const bool continues_if_true = loop.contains_block(header->successors[0]);
  if (continues_if_true == loop.contains_block(header->successors[1])) return std::nullopt;
  Test test = continues_if_true ? Test::from_node(header->get_terminator())
                                : Test::from_node(header->get_terminator()).to_negated();
  if (test.left->kind != Kind::kInt) return std::nullopt;
  if (loop.is_invariant(test.left)) test = test.to_commuted();

  Node* induction_variable = test.left;
  if (!induction_variable->is_op(Opcode::kPhi) || induction_variable->block != header || !loop.is_invariant(test.right))
    return std::nullopt;
  const Node* increment = induction_variable->inputs[1];
  if (!increment->is_op(Opcode::kAdd) || increment->inputs[0] != induction_variable ||
      !increment->inputs[1]->is_constant() ||
      std::ranges::count(induction_variable->inputs, increment) != std::ssize(induction_variable->inputs) - 1) {
    return std::nullopt;
  }
  const std::int64_t stride = increment->inputs[1]->value;
  const bool is_increasing = test.condition == Condition::kLess || test.condition == Condition::kLessEqual;
  const bool is_decreasing = test.condition == Condition::kGreater || test.condition == Condition::kGreaterEqual;
  if (std::abs(stride) > kMaxStride || !((is_increasing && stride > 0) || (is_decreasing && stride < 0)))
    return std::nullopt;
  return CountedLoop{
      induction_variable, induction_variable->inputs[0],     test.right,
      test.condition,     static_cast<std::int32_t>(stride), header->successors[continues_if_true ? 0 : 1]};
}

void Preheader::add_guard(Node* guard) {
  guard->reason = DeoptReason::kHoisting;
  guard->state = entry_->state;
  guard->object_states = entry_->object_states;
  block_->insert_before_terminator(guard);
}

Node* Preheader::add_node(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
  Node* node = graph_.create_node(op, kind, inputs);
  block_->insert_before_terminator(node);
  return node;
}

}  // namespace tessera::vm::jit
