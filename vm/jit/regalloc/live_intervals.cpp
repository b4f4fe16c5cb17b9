// Numbers the nodes, and finds the ranges of positions in which each value is live.
#include <algorithm>

#include "vm/jit/regalloc/allocation.h"

namespace tessera::vm::jit {
namespace {

bool is_call(const Node* node) { return node->is_op(Opcode::kCall) || node->is_op(Opcode::kCallLeaf); }

class IntervalBuilder {
 public:
  explicit IntervalBuilder(RegisterAllocation& allocation) : allocation_(allocation), graph_(allocation.graph) {}

  void build_all_intervals() {
    number_nodes();
    compute_live_in();
    for (unsigned id = graph_.blocks.size(); id-- > 0;) add_ranges(graph_.blocks[id]);
    for (LiveInterval* interval : allocation_.intervals) {
      std::ranges::reverse(interval->ranges);
      std::ranges::reverse(interval->use_positions);
    }
  }

 private:
  void define_value(Node* node, int position) {
    if (!node->needs_location()) return;
    interval_indices_[node->id] = allocation_.intervals.size();
    allocation_.intervals_by_id[node->id] =
        allocation_.intervals.emplace_back(graph_.make_object<LiveInterval>(node, graph_.get_arena()));
    allocation_.intervals.back()->definition = position;
  }

  void number_nodes() {
    allocation_.positions.resize(graph_.get_node_count());
    allocation_.intervals_by_id.resize(graph_.get_node_count());
    interval_indices_.resize(graph_.get_node_count());
    int position = 0;
    for (Block* block : graph_.blocks) {
      allocation_.block_starts.push_back(position);
      for (Node* phi : block->phis) define_value(phi, position);
      for (Node* node : block->nodes) {
        allocation_.positions[node->id] = position;
        allocation_.block_of_node.push_back(block);
        define_value(node, node->is_op(Opcode::kParameter) ? 0 : position + kWrite);
        if (is_call(node))
          (node->is_op(Opcode::kCall) ? allocation_.call_positions : allocation_.leaf_call_positions)
              .push_back(position + kEffect);
        if (node->is_safepoint()) allocation_.safepoint_positions.push_back(position + kEffect);
        position += kPositionsPerNode;
      }
    }
    allocation_.block_starts.push_back(position);
  }

  // Propagates liveness backwards from the use to the definition.
  void mark_live_in(const Node* value, Block* use_block) {
    if (!value->needs_location() || value->block == use_block) return;
    const unsigned interval_index = interval_indices_[value->id];
    for (worklist_.push_back(use_block); !worklist_.empty();) {
      const Block* block = worklist_.back();
      worklist_.pop_back();
      std::uint64_t& word = allocation_.live_in[block->id * allocation_.live_set_words + interval_index / 64];
      if (block == value->block || (word >> interval_index % 64 & 1) != 0) continue;
      word |= 1ULL << interval_index % 64;
      worklist_.insert(worklist_.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }

  void compute_live_in() {
    allocation_.live_set_words = allocation_.intervals.size() / 64 + 1;
    allocation_.live_in.resize(graph_.blocks.size() * allocation_.live_set_words);
    for (Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) {
        for (unsigned edge = 0; edge < phi->inputs.size(); ++edge)
          mark_live_in(phi->inputs[edge], block->predecessors[edge]);
      }
      const std::uint32_t mark = graph_.create_visit_mark();
      for (Node* node : block->nodes) {
        for (const Node* input : node->inputs) mark_live_in(input, block);
        for_each_state_value(node, mark, [&](const Node* value) { mark_live_in(value, block); });
      }
    }
  }

  // Ranges are found from the last to the first.
  static void extend_interval(LiveInterval& interval, int start, int end) {
    if (!interval.ranges.empty() && interval.ranges.back().start <= end) {
      interval.ranges.back().start = start;
    } else {
      interval.ranges.push_back({start, end});
    }
  }

  void shorten_to_definition(const Node* node, int block_end) {
    LiveInterval& interval = *allocation_.intervals_by_id[node->id];
    if (interval.ranges.empty() || interval.ranges.back().start >= block_end) {
      interval.ranges.push_back({interval.definition, interval.definition + 1});
    }
    interval.ranges.back().start = interval.definition;
  }

  void add_ranges(const Block* block) {
    const int start = allocation_.get_block_start(block);
    const int end = allocation_.get_block_end(block);
    auto extend_to_use = [&](const Node* value, int position) {
      if (value->needs_location()) extend_interval(*allocation_.intervals_by_id[value->id], start, position);
    };
    for (const Block* successor : block->successors) {
      allocation_.for_each_live_in(successor, [&](LiveInterval& interval) { extend_interval(interval, start, end); });
      const unsigned edge = successor->phis.empty() ? 0 : successor->find_predecessor_index(block);
      for (const Node* phi : successor->phis) {
        extend_to_use(phi->inputs[edge], end);
        if (LiveInterval* input = allocation_.intervals_by_id[phi->inputs[edge]->id])
          input->phi = allocation_.intervals_by_id[phi->id];
      }
    }
    const std::uint32_t mark = graph_.create_visit_mark();
    for (auto it = block->nodes.rbegin(); it != block->nodes.rend(); ++it) {
      Node* node = *it;
      const int position = allocation_.get_position(node);
      if (node->needs_location()) {
        shorten_to_definition(node, end);
        if (!is_call(node) && !node->is_op(Opcode::kParameter))
          allocation_.intervals_by_id[node->id]->use_positions.push_back(position + kWrite);
      }
      for_each_state_value(node, mark, [&](const Node* value) { extend_to_use(value, position + kWrite); });
      for (unsigned index = 0; index < node->inputs.size(); ++index) {
        LiveInterval* input = allocation_.intervals_by_id[node->inputs[index]->id];
        if (input == nullptr) continue;
        extend_to_use(input->value, position + kEffect);
        if (!is_call(node)) {
          input->use_positions.push_back(position + kRead);
        } else if (node->is_op(Opcode::kCall) && index < kArgumentRegisterCount) {
          input->hint = kArgumentRegisters[index];
        }
      }
    }
    for (const Node* phi : block->phis) shorten_to_definition(phi, end);
  }

  RegisterAllocation& allocation_;
  Graph& graph_;
  std::vector<unsigned> interval_indices_;  // by node id, into RegisterAllocation::intervals
  std::vector<const Block*> worklist_;
};

}  // namespace

void build_intervals(RegisterAllocation& allocation) { IntervalBuilder(allocation).build_all_intervals(); }

}  // namespace tessera::vm::jit
