// Block order, dominators and loops.
#include <algorithm>

#include "base/assert.h"
#include "vm/jit/ir/graph.h"

namespace tessera::vm::jit {
namespace {

constexpr unsigned kUnvisited = ~0U;

// The successor that is visited last comes first in the order: the one that stays in the loop, or the likelier one.
bool is_ordered_after(const Block* first, const Block* second) {
  if (first->get_loop_depth() != second->get_loop_depth()) return first->get_loop_depth() < second->get_loop_depth();
  return first->frequency < second->frequency;
}

void order_blocks(Graph& graph) {
  struct DfsEntry {
    Block* block;
    bool is_done;
  };
  for (Block* block : graph.blocks) block->id = kUnvisited;
  std::vector<DfsEntry> stack{{graph.blocks[0], false}};
  graph.blocks.clear();
  while (!stack.empty()) {
    auto [block, is_done] = stack.back();
    stack.pop_back();
    if (is_done) graph.blocks.push_back(block);
    if (block->id != kUnvisited) continue;
    block->id = 0;
    stack.push_back({block, true});
    const std::size_t first_successor_index = stack.size();
    for (Block* successor : block->successors) stack.push_back({successor, false});
    std::sort(stack.begin() + first_successor_index, stack.end(),
              [](DfsEntry a, DfsEntry b) { return is_ordered_after(b.block, a.block); });
  }
  std::reverse(graph.blocks.begin(), graph.blocks.end());
  for (unsigned id = 0; id < graph.blocks.size(); ++id) graph.blocks[id]->id = id;
}

void remove_unreachable_edges(Block* block) {
  for (unsigned index = block->predecessors.size(); index-- > 0;) {
    if (block->predecessors[index]->id == kUnvisited) block->remove_predecessor(index);
  }
}

void compute_dominator(Block* block) {
  if (block->predecessors.empty()) return;
  Block* dominator = block->predecessors[0];
  for (Block* predecessor : block->predecessors) {
    if (predecessor->id < block->id) dominator = find_common_dominator(dominator, predecessor);
  }
  block->set_dominator(dominator);
}

// Traverses backwards from the latches. Inner loops are already built, and are skipped through their preheaders.
void build_loop(Graph& graph, Block* header) {
  std::vector<Block*> worklist(header->predecessors.begin() + 1, header->predecessors.end());
  Loop* loop = graph.loops.emplace_back(graph.make_object<Loop>(graph.get_arena()));
  loop->header = header;
  header->loop = loop;
  while (!worklist.empty()) {
    Block* block = worklist.back();
    worklist.pop_back();
    if (block->loop == nullptr) {
      block->loop = loop;
      worklist.insert(worklist.end(), block->predecessors.begin(), block->predecessors.end());
      continue;
    }
    Loop* inner_loop = block->loop;
    while (inner_loop->parent != nullptr) inner_loop = inner_loop->parent;
    if (inner_loop == loop) continue;
    inner_loop->parent = loop;
    worklist.push_back(inner_loop->get_preheader());
  }
}

// Invariants 1 and 2 of graph.h.
bool is_well_formed(const Block* block) {
  if (block->predecessors.size() < 2) return true;
  return std::ranges::all_of(block->predecessors, [&](const Block* predecessor) {
    const bool is_latch = block->is_loop_header() && predecessor != block->predecessors[0];
    return predecessor->successors.size() == 1 && block->dominates_block(predecessor) == is_latch;
  });
}

}  // namespace

void analyze_control_flow(Graph& graph) {
  order_blocks(graph);
  graph.loops.clear();
  for (Block* block : graph.blocks) {
    block->loop = nullptr;
    remove_unreachable_edges(block);
    compute_dominator(block);
  }
  for (unsigned id = graph.blocks.size(); id-- > 1;) {
    Block* block = graph.blocks[id];
    if (block->predecessors.back()->id >= id) build_loop(graph, block);
  }
  TESSERA_ASSERT(std::ranges::all_of(graph.blocks, is_well_formed));
  if (graph.loops.empty()) return;
  for (unsigned index = graph.loops.size(); index-- > 0;) {
    Loop* loop = graph.loops[index];
    loop->depth = loop->parent != nullptr ? loop->parent->depth + 1 : 1;
  }
  order_blocks(graph);  // now that the loops are known
  for (Block* block : graph.blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
  }
}

}  // namespace tessera::vm::jit
