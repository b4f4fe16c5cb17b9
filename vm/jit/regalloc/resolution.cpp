// Resolution: stack slots, the moves between split intervals and along edges, and the reference maps.
#include <algorithm>
#include <queue>

#include "vm/jit/regalloc/allocation.h"

namespace tessera::vm::jit {
namespace {

int to_sequence_number(int position, Move::Phase phase) {
  return position / kPositionsPerNode * Move::kPhaseCount + phase;
}

// A value has one slot for its whole interval. Values whose intervals do not overlap share a slot.
void assign_slots(RegisterAllocation& allocation) {
  std::vector<LiveInterval*> spilled;
  for (LiveInterval* interval : allocation.intervals) {
    const SplitInterval* split = interval->first_split;
    while (split != nullptr && split->location != kNoLocation) split = split->next;
    if (split != nullptr) spilled.push_back(interval);
  }
  std::ranges::sort(spilled, {}, [](const LiveInterval* interval) { return interval->first_split->start; });
  using OccupiedSlot = std::pair<int, Location>;  // the end position and the slot
  std::priority_queue<OccupiedSlot, std::vector<OccupiedSlot>, std::greater<>> slots;
  for (LiveInterval* interval : spilled) {
    if (!slots.empty() && slots.top().first <= interval->first_split->start) {
      interval->spill_slot = slots.top().second;
      slots.pop();
    } else {
      interval->spill_slot = get_stack_location(allocation.frame_words++);
    }
    slots.emplace(interval->ranges.back().end, interval->spill_slot);
    for (SplitInterval* split = interval->first_split; split != nullptr; split = split->next) {
      if (split->location == kNoLocation) split->location = interval->spill_slot;
    }
  }
}

class MoveResolver {
 public:
  explicit MoveResolver(RegisterAllocation& allocation) : allocation_(allocation) {}

  void resolve_moves() {
    for (LiveInterval* interval : allocation_.intervals) connect_splits(*interval);
    for (const Block* block : allocation_.graph.blocks) {
      for (unsigned edge = 0; edge < block->predecessors.size(); ++edge) resolve_edge(block, edge);
    }
    select_spill_stores();
    std::ranges::sort(allocation_.moves, {}, &Move::sequence_number);
  }

 private:
  // A move between two splits of one interval. A spill store at the definition may make it redundant.
  void add_split_move(LiveInterval& interval, int sequence_number, Location from, Location to, float frequency) {
    if (from == to) return;
    (to == interval.spill_slot ? stores_ : allocation_.moves).push_back({sequence_number, from, to, interval.value});
    if (to == interval.spill_slot) store_costs_[interval.value->id] += frequency;
  }

  void connect_splits(LiveInterval& interval) {
    for (const SplitInterval* split = interval.first_split; split->next != nullptr; split = split->next) {
      const int position = split->next->start;
      const Block* block = allocation_.get_block(position);
      if (split->end != position || position == allocation_.get_block_start(block)) continue;
      const Move::Phase phase = position % kPositionsPerNode == kGap ? Move::kInGap : Move::kEviction;
      add_split_move(interval, to_sequence_number(position, phase), split->location, split->next->location,
                     block->frequency);
    }
  }

  void resolve_edge(const Block* to, unsigned edge) {
    const Block* from = to->predecessors[edge];
    const int start = allocation_.get_block_start(to);
    int end = allocation_.get_block_end(from) - 1;
    const bool is_jump = from->get_terminator()->is_op(Opcode::kGoto);
    const int sequence_number =
        is_jump ? to_sequence_number(end, Move::kOnExit) : to_sequence_number(start, Move::kOnEntry);
    // An exception edge starts at the call's position.
    if (from->get_terminator()->is_op(Opcode::kCallEdges) && to == from->successors[1]) end -= kPositionsPerNode + 1;
    allocation_.for_each_live_in(to, [&](LiveInterval& interval) {
      if (interval.first_split->next == nullptr) return;
      add_split_move(interval, sequence_number, interval.get_location(end), interval.get_location(start),
                     (is_jump ? from : to)->frequency);
    });
    for (const Node* phi : to->phis) {
      const Node* input = phi->inputs[edge];
      const Move move{sequence_number, input->needs_location() ? allocation_.get_location(input, end) : kNoLocation,
                      allocation_.get_location(phi, start), input};
      if (move.from != move.to) allocation_.moves.push_back(move);
    }
  }

  void select_spill_stores() {
    for (LiveInterval* interval : allocation_.intervals) {
      if (interval->spill_slot == kNoLocation) continue;
      const Node* value = interval->value;
      const Location definition_location = interval->get_location(interval->definition);
      interval->is_spilled_at_definition =
          definition_location == interval->spill_slot || store_costs_[value->id] >= value->block->frequency;
      const bool starts_block = value->is_op(Opcode::kPhi) || value->is_op(Opcode::kParameter);
      if (interval->is_spilled_at_definition && starts_block && definition_location != interval->spill_slot) {
        allocation_.moves.push_back({to_sequence_number(interval->definition, Move::kPhiStore), definition_location,
                                     interval->spill_slot, value});
      }
    }
    std::ranges::copy_if(stores_, std::back_inserter(allocation_.moves), [&](const Move& store) {
      return !allocation_.intervals_by_id[store.value->id]->is_spilled_at_definition;
    });
  }

  RegisterAllocation& allocation_;
  std::vector<Move> stores_;
  std::vector<float> store_costs_ = std::vector<float>(allocation_.graph.get_node_count());
};

void build_reference_maps(RegisterAllocation& allocation) {
  allocation.reference_maps.resize(allocation.safepoint_positions.size());
  for (const LiveInterval* interval : allocation.intervals) {
    if (interval->value->kind != Kind::kRef) continue;
    auto safepoint = std::ranges::lower_bound(allocation.safepoint_positions, interval->first_split->start);
    for (const LiveInterval::Range& range : interval->ranges) {
      for (; safepoint != allocation.safepoint_positions.end() && *safepoint < range.end; ++safepoint) {
        if (*safepoint < range.start) continue;
        ReferenceMap& reference_map = allocation.reference_maps[safepoint - allocation.safepoint_positions.begin()];
        const Location location = interval->get_location(*safepoint);
        if (is_register(location)) reference_map.registers |= 1U << location;
        if (!is_register(location) || interval->is_spilled_at_definition)
          reference_map.words.push_back(interval->spill_slot - get_stack_location(0));
      }
    }
  }
}

}  // namespace

void resolve_data_flow(RegisterAllocation& allocation) {
  assign_slots(allocation);
  MoveResolver(allocation).resolve_moves();
  build_reference_maps(allocation);
}

}  // namespace tessera::vm::jit
