// Removes redundant phis and unused values.
#include <utility>

#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

// Null if the phi merges several values.
Node* find_unique_input(Node* phi) {
  Node* unique_input = nullptr;
  for (Node* input : phi->inputs) {
    input = resolve_replacement(input);
    if (input == phi || input == unique_input) continue;
    if (unique_input != nullptr) return nullptr;
    unique_input = input;
  }
  return unique_input;
}

bool has_side_effect(const Node* node) {
  if (node->is_op(Opcode::kLoad)) return node->has_flag(Node::kVolatile);
  return !node->is_pure() && !node->is_op(Opcode::kParameter);
}

}  // namespace

void remove_redundant_phis(Graph& graph) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = find_unique_input(phi);
        has_changed |= phi->replacement != nullptr;
      }
    }
  }
  graph.apply_replacements();
}

void remove_dead_code(Graph& graph) {
  std::vector<std::uint8_t> is_live(graph.get_node_count());
  std::vector<Node*> worklist;
  auto mark_live = [&](Node* node) {
    if (std::exchange(is_live[node->id], 1) == 0) worklist.push_back(node);
  };
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (has_side_effect(node)) mark_live(node);
    }
  }
  const std::uint32_t mark = graph.create_visit_mark();
  while (!worklist.empty()) {
    Node* node = worklist.back();
    worklist.pop_back();
    for (Node* input : node->inputs) mark_live(input);
    for_each_state_value(node, mark, mark_live);
  }
  auto is_dead = [&](const Node* node) { return is_live[node->id] == 0; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace tessera::vm::jit
