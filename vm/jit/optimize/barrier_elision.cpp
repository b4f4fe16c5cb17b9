// Marks the reference accesses that need a barrier, and removes the redundant barriers. An access and its barrier are
// one node until code emission, so load elimination, hoisting and escape analysis remove or move both.
#include <algorithm>

#include "gc/barrier/access.h"
#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

bool is_initializing_store(const Node* store, const Node* last_allocation) {
  if (store->inputs[0] != last_allocation || store->alias_class == nullptr) return false;
  if (last_allocation->is_op(Opcode::kNew)) return true;
  auto is_small = [](const Node* operand) {
    return operand->is_constant() && static_cast<std::uint64_t>(operand->value) < gc::kUnbarrieredElements;
  };
  return is_small(last_allocation->inputs[0]) ||
         (store->get_address_index() != nullptr && is_small(store->get_address_index()));
}

bool needs_barrier(const Node* node, const gc::FastPaths& paths) {
  const bool is_access = node->is_op(Opcode::kLoad) || node->is_op(Opcode::kStore);
  // A base that is not a reference addresses a root.
  if (!is_access || node->type != Type::kRef || node->inputs[0]->kind != Kind::kRef) return false;
  if (node->is_op(Opcode::kStore)) {
    return paths.has_store_barrier() && !(paths.ignores_null_stores && node->inputs[1]->is_constant(0));
  }
  const bool is_weak = node->has_flag(Node::kWeak) || node->has_flag(Node::kNoKeepAlive);
  return paths.has_load_barrier() || (is_weak && !paths.weak_load_filter.is_empty());
}

}  // namespace

void insert_barriers(Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (needs_barrier(node, gc::active_barrier_set->fast_paths)) node->flags |= Node::kBarrier;
    }
  }
}

// Applies to stores into the most recently allocated object, if no safepoint can have occurred since.
void elide_barriers(Graph& graph) {
  if (!gc::active_barrier_set->fast_paths.ignores_initializing_stores) return;
  // Null for an unvisited block, such as a latch when its loop header is visited.
  std::vector<const Node*> last_allocation_at_exit(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* last_allocation =
        block->predecessors.empty() ? nullptr : last_allocation_at_exit[block->predecessors[0]->id];
    for (const Block* predecessor : block->predecessors) {
      if (last_allocation_at_exit[predecessor->id] != last_allocation) last_allocation = nullptr;
    }
    for (Node* node : block->nodes) {
      if (node->is_safepoint())
        last_allocation = node->is_op(Opcode::kNew) || node->is_op(Opcode::kNewArray) ? node : nullptr;
      if (node->is_op(Opcode::kStore) && is_initializing_store(node, last_allocation)) node->flags &= ~Node::kBarrier;
      // Once another thread can reach the object, it may store into it too.
      if (node->clobbers_memory() || (node->is_op(Opcode::kStore) && node->inputs[1] == last_allocation))
        last_allocation = nullptr;
    }
    last_allocation_at_exit[block->id] = last_allocation;
  }
}

}  // namespace tessera::vm::jit
