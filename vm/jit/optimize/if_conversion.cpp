// Replaces a branch that is hard to predict, and only chooses between cheap values, by conditional moves.
#include <algorithm>

#include "vm/jit/optimize/passes.h"
#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

// A branch with a successor probability above this is assumed to be predictable.
constexpr float kPredictableProbability = 0.85F;

bool is_cheap(const Node* node) {
  if (is_floating(node->kind)) return false;
  if (node->is_op(Opcode::kConvert)) return is_integral(node->inputs[0]->kind);
  return node->is_op_in_range(Opcode::kAdd, Opcode::kNeg) || node->is_op(Opcode::kNarrow) || node->is_op(Opcode::kGoto);
}

// The block in which the two arms merge, if all their nodes can be executed speculatively before the branch.
Block* find_merge_block(const Block* branch_block) {
  const Node* branch = branch_block->get_terminator();
  if (!branch->is_op(Opcode::kBranch) || Test::from_node(branch).is_type_test() ||
      is_floating(branch->inputs[0]->kind)) {
    return nullptr;
  }
  for (const Block* arm : branch_block->successors) {
    if (!std::ranges::all_of(arm->nodes, is_cheap)) return nullptr;
  }
  Block* merge_block = branch_block->successors[0]->successors[0];
  return merge_block == branch_block->successors[1]->successors[0] && !merge_block->is_loop_header() ? merge_block
                                                                                                     : nullptr;
}

bool is_profitable(const Block* branch_block, const Block* merge_block) {
  const Block* true_arm = branch_block->successors[0];
  const Block* false_arm = branch_block->successors[1];
  auto cost = static_cast<std::int64_t>(true_arm->nodes.size() + false_arm->nodes.size() - 2);
  bool are_all_constants = true;
  for (const Node* phi : merge_block->phis) {
    const Node* if_true = resolve_replacement(phi->inputs[merge_block->find_predecessor_index(true_arm)]);
    const Node* if_false = resolve_replacement(phi->inputs[merge_block->find_predecessor_index(false_arm)]);
    if (if_true == if_false) continue;
    if (is_floating(phi->kind)) return false;
    are_all_constants &= if_true->is_constant() && if_false->is_constant();
    ++cost;
  }
  const float max_frequency = std::max(true_arm->frequency, false_arm->frequency);
  return cost <= *flags::ConditionalMoveLimit &&
         (are_all_constants || max_frequency < kPredictableProbability * (true_arm->frequency + false_arm->frequency));
}

// The true arm remains, empty, as the edge to merge_block.
void convert_to_selects(Graph& graph, Block* branch_block, Block* merge_block) {
  Node* branch = branch_block->get_terminator();
  Block* true_arm = branch_block->successors[0];
  Block* false_arm = branch_block->successors[1];
  for (Block* arm : branch_block->successors) {
    for (Node* node : std::span(arm->nodes).first(arm->nodes.size() - 1)) branch_block->insert_before_terminator(node);
    arm->nodes.erase(arm->nodes.begin(), arm->nodes.end() - 1);
  }
  for (Node* phi : merge_block->phis) {
    Node*& if_true = phi->inputs[merge_block->find_predecessor_index(true_arm)];
    Node* if_false = phi->inputs[merge_block->find_predecessor_index(false_arm)];
    if (if_true == if_false) continue;
    if_true = graph.create_node(Opcode::kSelect, phi->kind, {branch->inputs[0], branch->inputs[1], if_true, if_false});
    if_true->condition = branch->condition;
    if_true->ref_type = phi->ref_type;
    branch_block->insert_before_terminator(if_true);
  }
  merge_block->remove_predecessor(merge_block->find_predecessor_index(false_arm));
  true_arm->frequency = branch_block->frequency;
  branch_block->successors.pop_back();
  branch->op = Opcode::kGoto;
  branch->inputs = {};
}

}  // namespace

bool convert_branches(Graph& graph) {
  bool has_changed = false;
  for (Block* branch_block : graph.blocks) {
    Block* merge_block = find_merge_block(branch_block);
    if (merge_block == nullptr || !is_profitable(branch_block, merge_block)) continue;
    convert_to_selects(graph, branch_block, merge_block);
    has_changed = true;
  }
  if (!has_changed) return false;
  analyze_control_flow(graph);
  remove_redundant_phis(graph);
  return true;
}

}  // namespace tessera::vm::jit
