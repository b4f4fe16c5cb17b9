// Replaces a load by the value that was last loaded from or stored to the same address on every path.
#include "vm/jit/optimize/memory_effects.h"
#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

// Bounds the time for each access, and how long values are kept in registers.
constexpr std::size_t kMaxAvailableValues = 24;

struct AvailableValue {
  const void* alias_class;
  Node* base;
  Node* index;
  std::int64_t offset;
  Node* value;

  bool operator==(const AvailableValue&) const = default;
  bool has_same_address(const AvailableValue& other) const {
    return alias_class == other.alias_class && base == other.base && index == other.index && offset == other.offset;
  }
  bool may_alias(const AvailableValue& other) const {
    if (alias_class != other.alias_class || (index == other.index && offset != other.offset)) return false;
    auto is_allocation = [](const Node* node) { return node->is_op(Opcode::kNew) || node->is_op(Opcode::kNewArray); };
    return base == other.base || !is_allocation(base) || !is_allocation(other.base);
  }
};

AvailableValue make_available_value(Node* access) {
  Node* index = access->get_address_index();
  return {access->alias_class, resolve_replacement(access->inputs[0]),
          index != nullptr ? resolve_replacement(index) : nullptr, access->value,
          access->is_op(Opcode::kStore) ? resolve_replacement(access->inputs[1]) : access};
}

void compute_entry_values(const Block* block, const std::vector<std::span<AvailableValue>>& exit_values,
                          std::vector<AvailableValue>& available) {
  available.clear();
  if (block->predecessors.empty()) return;
  const std::span<AvailableValue> first_values = exit_values[block->predecessors[0]->id];
  available.assign(first_values.begin(), first_values.end());
  if (available.empty()) return;
  if (block->is_loop_header()) {
    const MemoryEffects effects(*block->loop);
    std::erase_if(available, [&](const AvailableValue& entry) { return effects.may_modify_memory(entry.alias_class); });
    return;
  }
  for (const Block* predecessor : std::span(block->predecessors).subspan(1)) {
    const std::span<AvailableValue> predecessor_values = exit_values[predecessor->id];
    std::erase_if(available, [&](const AvailableValue& entry) {
      return std::ranges::find(predecessor_values, entry) == predecessor_values.end();
    });
  }
}

}  // namespace

bool eliminate_loads(Graph& graph) {
  bool has_changed = false;
  std::vector<std::span<AvailableValue>> exit_values(graph.blocks.size());
  std::vector<AvailableValue> available;
  for (Block* block : graph.blocks) {
    compute_entry_values(block, exit_values, available);
    for (Node* node : block->nodes) {
      if (node->clobbers_memory()) {
        available.clear();
        continue;
      }
      if (!node->is_op(Opcode::kStore) && !(node->is_plain_load() && node->alias_class != nullptr)) continue;
      const AvailableValue accessed = make_available_value(node);
      if (node->is_op(Opcode::kStore)) {
        std::erase_if(available, [&](const AvailableValue& entry) { return entry.may_alias(accessed); });
      } else if (auto match = std::ranges::find_if(
                     available, [&](const AvailableValue& entry) { return entry.has_same_address(accessed); });
                 match != available.end()) {
        node->replacement = match->value;
        has_changed = true;
        continue;
      }
      if (available.size() == kMaxAvailableValues) available.erase(available.begin());
      available.push_back(accessed);
    }
    exit_values[block->id] = graph.copy_array(available);
  }
  if (has_changed) remove_redundant_phis(graph);
  return has_changed;
}

}  // namespace tessera::vm::jit
