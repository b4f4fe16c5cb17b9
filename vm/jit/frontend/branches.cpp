// Conditional branches and switches.
#include <algorithm>
#include <numeric>

#include "vm/interpreter/profile.h"
#include "vm/jit/frontend/parser.h"
#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

constexpr float kMinProbability = 1e-4F;
constexpr int kMinTableCases = 5;
constexpr std::size_t kMaxLinearCases = 3;

}  // namespace

// A boolean that was materialized only for this test need not stay live for the trap, where its value is a constant.
void Parser::fold_boolean_in_state(Test test, bool outcome) {
  Node* value = test.left;
  if (!value->is_op(Opcode::kSelect) || !test.right->is_constant() || slots_[stack_top_] != value) return;
  for (const unsigned arm : {2, 3}) {
    Test selected_test{test.condition, value->inputs[arm], test.right};
    Test unselected_test{test.condition, value->inputs[5 - arm], test.right};
    if (selected_test.left->is_constant() && unselected_test.left->is_constant() &&
        builder_.evaluate_test(selected_test) == outcome && builder_.evaluate_test(unselected_test) == !outcome) {
      slots_[stack_top_] = value->inputs[arm];
    }
  }
}

void Parser::parse_conditional(Test test) {
  const Test original_test = test;
  if (const std::optional<bool> outcome = builder_.evaluate_test(test))
    return jump_to_step(step_->successors[*outcome ? 0 : 1]);

  // The profile counts blocks. An edge to a block that has other predecessors gets total_count minus the other edge's
  // count.
  const std::int64_t total_count = get_block_execution_count(*method_, analysis_.get_block(*step_).start_bci);
  std::int64_t edge_counts[2];
  for (const unsigned arm : {0, 1}) {
    edge_counts[arm] = std::min<std::int64_t>(total_count, get_step_count(step_->successors[arm]));
    const int other_successor = step_->successors[1 - arm];
    if (plan_->steps[step_->successors[arm]].predecessor_count > 1 &&
        plan_->steps[other_successor].predecessor_count == 1) {
      edge_counts[arm] = std::clamp<std::int64_t>(total_count - get_step_count(other_successor), 0, edge_counts[arm]);
    }
  }
  const bool may_prune = (edge_counts[0] == 0) != (edge_counts[1] == 0) && !has_trapped(DeoptReason::kUnreached);
  // A random trap is taken whatever the outcome.
  if (may_prune && !*flags::DeoptimizeRandom) fold_boolean_in_state(original_test, edge_counts[0] == 0);
  // A loop keeps its exit, which is how a counted loop is recognized.
  if (may_prune && !step_->is_header()) {
    add_guard(edge_counts[0] != 0 ? test : test.to_negated(), DeoptReason::kUnreached);
    return jump_to_step(step_->successors[edge_counts[0] != 0 ? 0 : 1]);
  }
  const auto count_sum = static_cast<float>(edge_counts[0] + edge_counts[1]);
  const BranchTargets branch = builder_.add_branch(
      test, count_sum == 0 ? 0.5F : std::clamp(edge_counts[0] / count_sum, kMinProbability, 1 - kMinProbability));
  for (const unsigned arm : {0, 1}) {
    builder_.resume_block(arm == 0 ? branch.if_true : branch.if_false);
    if (may_prune && edge_counts[arm] == 0) {
      add_trap(DeoptReason::kUnreached);
    } else {
      jump_to_step(step_->successors[arm]);
    }
  }
}

// The branch that usually follows is parsed together with the comparison.
void Parser::parse_comparison() {
  const Op op = bytecode_.op;
  const Kind kind = op == Op::kLcmp ? Kind::kLong : op <= Op::kFcmpg ? Kind::kFloat : Kind::kDouble;
  const int if_unordered = op == Op::kFcmpg || op == Op::kDcmpg ? 1 : -1;
  Node* right = pop_operand(kind);
  Node* left = pop_operand(kind);
  const Op next_op = bytecode_.next_bci < analysis_.get_block(*step_).end_bci
                         ? decode_bytecode(method_->bytecode, bytecode_.next_bci).op
                         : Op::kNop;
  if (!is_between(next_op, Op::kIfeq, Op::kIfle)) {
    Node* comparison = graph_.create_node(Opcode::kCompare, Kind::kInt, {left, right});
    comparison->value = if_unordered;
    return push_operand(builder_.add_node(comparison));
  }
  int condition = next_op - Op::kIfeq;
  const bool holds_if_greater = next_op == Op::kIfge || next_op == Op::kIfgt;
  if (is_floating(kind) && next_op >= Op::kIflt && holds_if_greater == (if_unordered > 0)) condition += 4;
  parse_conditional({static_cast<Condition>(condition), left, right});
}

void Parser::parse_switch() {
  Node* key = pop_operand(Kind::kInt);
  PendingMerge misses;
  if (bytecode_.op == Op::kTableswitch && bytecode_.second_operand >= kMinTableCases && !key->is_constant()) {
    add_jump_table(key, misses);
  } else {
    std::vector<int> cases(bytecode_.second_operand);
    std::iota(cases.begin(), cases.end(), 0);
    std::erase_if(cases, [&](int index) { return step_->successors[index + 1] == step_->successors[0]; });
    add_case_search(key, cases, misses);
  }
  builder_.resume_block(misses);
  if (builder_.is_reachable()) jump_to_case(step_->successors[0]);
}

// The cases are sorted by key.
void Parser::add_case_search(Node* key, std::span<const int> cases, PendingMerge& default_edges) {
  auto get_case_key = [&](int index) { return graph_.get_int_constant(bytecode_.get_switch_case(index).key); };
  auto sum_weights = [&](std::span<const int> case_indices) {
    float weight = kMinProbability;
    for (const int index : case_indices) weight += get_step_count(step_->successors[index + 1]);
    return weight;
  };
  const float total_weight = sum_weights(cases) + get_step_count(step_->successors[0]) + kMinProbability;
  if (cases.size() > kMaxLinearCases) {
    const std::span<const int> lower_cases = cases.first(cases.size() / 2);
    const float probability = (sum_weights(lower_cases) + (total_weight - sum_weights(cases)) / 2) / total_weight;
    const BranchTargets branch =
        builder_.add_branch_or_fold({Condition::kLess, key, get_case_key(cases[lower_cases.size()])}, probability);
    if (builder_.resume_block(branch.if_true)) add_case_search(key, lower_cases, default_edges);
    if (builder_.resume_block(branch.if_false)) add_case_search(key, cases.subspan(lower_cases.size()), default_edges);
  } else if (cases.empty()) {
    builder_.add_merge_input(default_edges, nullptr);
  } else {
    const BranchTargets branch = builder_.add_branch_or_fold({Condition::kEqual, key, get_case_key(cases[0])},
                                                             sum_weights(cases.first(1)) / total_weight);
    if (builder_.resume_block(branch.if_true)) jump_to_case(step_->successors[cases[0] + 1]);
    if (builder_.resume_block(branch.if_false)) add_case_search(key, cases.subspan(1), default_edges);
  }
}

void Parser::add_jump_table(Node* key, PendingMerge& default_edges) {
  const float total_count = std::max(1U, get_block_execution_count(*method_, analysis_.get_block(*step_).start_bci));
  auto get_probability = [&](int step) {
    return std::clamp(get_step_count(step) / total_count, kMinProbability, 1.0F);
  };
  Node* index = builder_.add_binary(Opcode::kSub, key, bytecode_.get_switch_case(0).key);
  const BranchTargets branch =
      builder_.add_branch_or_fold({Condition::kBelow, index, graph_.get_int_constant(bytecode_.second_operand)},
                                  1 - get_probability(step_->successors[0]) / 2);
  if (builder_.resume_block(branch.if_false)) builder_.add_merge_input(default_edges, nullptr);
  if (!builder_.resume_block(branch.if_true)) return;

  std::vector<int> targets;
  const std::span<std::uint32_t> table = graph_.make_array<std::uint32_t>(bytecode_.second_operand);
  for (unsigned entry = 0; entry < table.size(); ++entry) {
    table[entry] = std::ranges::find(targets, step_->successors[entry + 1]) - targets.begin();
    if (table[entry] == targets.size()) targets.push_back(step_->successors[entry + 1]);
  }
  Node* switch_node = graph_.create_node(Opcode::kSwitch, Kind::kVoid, {index});
  switch_node->table = table.data();
  switch_node->index = bytecode_.second_operand;
  builder_.terminate_block(switch_node);
  for (const int target : targets) {
    builder_.resume_block(
        builder_.create_successor(switch_node->block, switch_node->block->frequency * get_probability(target)));
    jump_to_case(target);
  }
}

void Parser::jump_to_case(int successor) {
  if (get_step_count(successor) == 0 &&
      get_block_execution_count(*method_, analysis_.get_block(*step_).start_bci) != 0) {
    add_trap(DeoptReason::kUnreached);
  } else {
    jump_to_step(successor);
  }
}

}  // namespace tessera::vm::jit
