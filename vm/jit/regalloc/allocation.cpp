#include "vm/jit/regalloc/allocation.h"

#include <algorithm>

namespace tessera::vm::jit {

Location LiveInterval::get_location(int position) const {
  const SplitInterval* split = first_split;
  while (split->next != nullptr && split->next->start <= position) split = split->next;
  return split->location;
}

int LiveInterval::find_next_use(int position) const {
  const auto use = std::ranges::lower_bound(use_positions, position);
  return use != use_positions.end() ? *use : kMaxPosition;
}

int LiveInterval::find_previous_use(int position) const {
  const auto use = std::ranges::lower_bound(use_positions, position);
  return use != use_positions.begin() ? use[-1] : -1;
}

RegisterAllocation::RegisterAllocation(Graph& target_graph, unsigned outgoing_words)
    : graph(target_graph), frame_words(outgoing_words) {
  build_intervals(*this);
  run_linear_scan(*this);
  resolve_data_flow(*this);
}

void lay_out_blocks(Graph& graph) {
  constexpr float kColdFrequencyRatio = 0.01F;
  for (Block* block : std::span(graph.blocks).subspan(1)) {
    const Loop* loop = block->is_loop_header() ? block->loop->parent : block->loop;
    const float base_frequency = loop != nullptr ? loop->header->frequency : 1;
    block->is_cold = block->dominator->is_cold || (block->frequency < kColdFrequencyRatio * base_frequency &&
                                                   block->dominator->successors.size() > 1);
  }
  std::stable_partition(graph.blocks.begin(), graph.blocks.end(), [](const Block* block) { return !block->is_cold; });
  for (unsigned id = 0; id < graph.blocks.size(); ++id) graph.blocks[id]->id = id;
}

}  // namespace tessera::vm::jit
