// Jump threading: where a block only merges a value and tests it, redirects each predecessor with a constant input to
// the resulting successor. Inlined methods that return a boolean or an ordering produce this pattern.
#include <utility>

#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

std::vector<unsigned> count_uses(Graph& graph) {
  std::vector<unsigned> use_counts(graph.get_node_count());
  const std::uint32_t mark = graph.create_visit_mark();
  auto count_use = [&](const Node* value) { ++use_counts[value->id]; };
  for (const Block* block : graph.blocks) {
    for (const List<Node*>* nodes : {&block->phis, &block->nodes}) {
      for (Node* node : *nodes) {
        for (const Node* input : node->inputs) count_use(input);
        for_each_state_value(node, mark, count_use);
      }
    }
  }
  return use_counts;
}

bool is_phi_test_block(const Block* block) {
  if (block->phis.size() != 1 || block->nodes.size() != 1 || block->is_loop_header()) return false;
  const Node* branch = block->get_terminator();
  return branch->is_op(Opcode::kBranch) && branch->condition <= Condition::kLessEqual &&
         branch->inputs[0] == block->phis[0] && branch->inputs[0]->kind == Kind::kInt &&
         branch->inputs[1]->is_constant();
}

bool evaluate_condition(Condition condition, std::int64_t left, std::int64_t right) {
  const bool results[] = {left == right, left != right, (left < right), left >= right, (left > right), left <= right};
  return results[static_cast<unsigned>(condition)];
}

// Puts an empty block on an edge of a branch, so that the successor can take more predecessors.
void split_edge(Graph& graph, Block* block, unsigned index) {
  Block* successor = block->successors[index];
  Block* edge_block = graph.create_block(successor->frequency);
  successor->predecessors.clear();
  graph.add_goto(edge_block, successor);
  edge_block->predecessors.push_back(block);
  block->successors[index] = edge_block;
}

bool thread_block(Graph& graph, Block* block) {
  const Test test = Test::from_node(block->get_terminator());
  Block* const outcomes[] = {block->successors[0], block->successors[1]};
  bool has_changed = false;
  for (unsigned index = block->predecessors.size(); index-- > 0;) {
    const Node* value = test.left->inputs[index];
    if (!value->is_constant()) continue;
    if (!std::exchange(has_changed, true)) {
      split_edge(graph, block, 0);
      split_edge(graph, block, 1);
    }
    Block* predecessor = block->predecessors[index];
    block->remove_predecessor(index);
    predecessor->successors.clear();
    predecessor->add_successor(outcomes[evaluate_condition(test.condition, value->value, test.right->value) ? 0 : 1]);
  }
  return has_changed;
}

}  // namespace

bool thread_branches(Graph& graph) {
  std::vector<unsigned> use_counts;
  bool has_changed = false;
  for (unsigned id = graph.blocks.size(); id-- > 0;) {
    Block* block = graph.blocks[id];
    if (!is_phi_test_block(block)) continue;
    if (use_counts.empty()) use_counts = count_uses(graph);
    if (use_counts[block->phis[0]->id] == 1) has_changed |= thread_block(graph, block);
  }
  if (!has_changed) return false;
  analyze_control_flow(graph);
  remove_redundant_phis(graph);
  return true;
}

}  // namespace tessera::vm::jit
