// Passes the graph through the Simplifier again, to fold what the other passes have exposed.
#include "vm/jit/optimize/passes.h"
#include "vm/jit/optimize/simplifier.h"

namespace tessera::vm::jit {
namespace {

// Returns true if the branch has become a jump.
bool simplify_branch(Simplifier& simplifier, Node* branch) {
  Block* block = branch->block;
  Test test = Test::from_node(branch);
  const std::optional<bool> outcome = simplifier.evaluate_test(test);
  if (!outcome) {
    simplifier.set_test(branch, test);
    return false;
  }
  block->successors[*outcome ? 1 : 0]->predecessors.clear();
  block->successors.erase(block->successors.begin() + (*outcome ? 1 : 0));
  branch->op = Opcode::kGoto;
  branch->inputs = {};
  return true;
}

}  // namespace

bool number_values(Compilation& compilation) {
  Graph& graph = compilation.graph;
  Simplifier simplifier(compilation);
  bool has_removed_edges = false;
  std::vector<Node*> nodes;
  for (Block* block : graph.blocks) {
    nodes.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    simplifier.enter_block(block);
    for (Node* node : nodes) {
      for (Node*& input : node->inputs) input = resolve_replacement(input);
      if (node->is_op(Opcode::kBranch)) has_removed_edges |= simplify_branch(simplifier, node);
      Node* result = simplifier.add_node(node);
      if (result != node) node->replacement = result;
    }
  }
  return has_removed_edges;
}

}  // namespace tessera::vm::jit
