// Linear scan with lifetime holes and splitting, after Wimmer and Moessenboeck, "Optimized Interval Splitting in a
// Linear Scan Register Allocator".
//
// A split interval in a register starts at a gap or at its definition. One on the stack may also start at a kEffect
// position.
#include <algorithm>
#include <array>
#include <queue>

#include "vm/jit/regalloc/allocation.h"

namespace tessera::vm::jit {
namespace {

using RegisterPositions = std::array<int, kRegisterCount>;

template <class Visit>
void for_each_register(std::uint32_t register_mask, Visit visit) {
  for (; register_mask != 0; register_mask &= register_mask - 1) visit(std::countr_zero(register_mask));
}

// Skips the ranges that end before `position`, which precedes interval.end, and returns whether the interval covers it.
bool advance_range(SplitInterval& interval, int position) {
  const auto& ranges = interval.parent->ranges;
  while (ranges[interval.range_index].end <= position) ++interval.range_index;
  return ranges[interval.range_index].start <= position;
}

int find_first_intersection(const SplitInterval& first, const SplitInterval& second) {
  const int end = std::min(first.end, second.end);
  auto left = first.parent->ranges.begin() + first.range_index;
  auto right = second.parent->ranges.begin() + second.range_index;
  while (left != first.parent->ranges.end() && right != second.parent->ranges.end()) {
    const int start = std::max(left->start, right->start);
    if (start >= end) break;
    if (start < std::min(left->end, right->end)) return start;
    ++(left->end <= right->end ? left : right);
  }
  return kMaxPosition;
}

int find_first_covered_position(const SplitInterval& interval, const std::vector<int>& positions) {
  auto position = std::ranges::lower_bound(positions, interval.start);
  for (const LiveInterval::Range& range : std::span(interval.parent->ranges).subspan(interval.range_index)) {
    while (position != positions.end() && *position < range.start) ++position;
    if (position == positions.end() || *position >= interval.end) break;
    if (*position < range.end) return *position;
  }
  return kMaxPosition;
}

class LinearScan {
 public:
  explicit LinearScan(RegisterAllocation& allocation)
      : allocation_(allocation), loop_extents_(allocation.graph.blocks.size()) {
    for (const Loop* loop : allocation_.graph.loops) {
      LoopExtent& extent = loop_extents_[loop->header->id];
      for (const Block* block : loop->blocks) {
        if (block->is_cold != loop->header->is_cold) continue;
        extent.end = std::max(extent.end, allocation_.get_block_end(block));
        extent.has_call |=
            std::ranges::any_of(block->nodes, [](const Node* node) { return node->is_op(Opcode::kCall); });
      }
    }
  }

  void allocate_registers() {
    for (LiveInterval* parent : allocation_.intervals) {
      parent->first_split = allocation_.graph.make_object<SplitInterval>(
          SplitInterval{parent, parent->ranges[0].start, parent->ranges.back().end});
      unhandled_.push(parent->first_split);
    }
    while (!unhandled_.empty()) {
      SplitInterval& interval = *unhandled_.top();
      unhandled_.pop();
      advance_to_position(interval.start);
      allocate_interval(interval);
      if (interval.location != kNoLocation) active_.push_back(&interval);
    }
  }

 private:
  struct LoopExtent {
    int end = 0;
    bool has_call = false;
  };
  struct StartsLater {
    bool operator()(const SplitInterval* first, const SplitInterval* second) const {
      return first->start != second->start ? first->start > second->start
                                           : first->parent->value->id > second->parent->value->id;
    }
  };

  void advance_to_position(int position) {
    position_ = position;
    const std::size_t inactive_count = inactive_.size();
    std::erase_if(active_, [&](SplitInterval* interval) {
      if (interval->end <= position || interval->location == kNoLocation) return true;
      if (advance_range(*interval, position)) return false;
      inactive_.push_back(interval);
      return true;
    });
    for (std::size_t index = inactive_count; index-- > 0;) {
      SplitInterval* interval = inactive_[index];
      if (interval->end > position) {
        if (!advance_range(*interval, position)) continue;
        active_.push_back(interval);
      }
      inactive_[index] = inactive_.back();
      inactive_.pop_back();
    }
  }

  // Returns the part from `position` on, which lies inside `interval`.
  SplitInterval& split_interval(SplitInterval& interval, int position) {
    const auto& ranges = interval.parent->ranges;
    const auto range = std::ranges::upper_bound(ranges, position, {}, &LiveInterval::Range::end);
    interval.next = allocation_.graph.make_object<SplitInterval>(
        SplitInterval{interval.parent, std::max(position, range->start), interval.end, kNoLocation, interval.next,
                      static_cast<unsigned>(range - ranges.begin())});
    interval.end = range->start < position ? position : range[-1].end;
    return *interval.next;
  }

  // Keeps the value on the stack from `from` until it must have a register again, which is after `until`.
  void spill_interval(SplitInterval& interval, int from, int until) {
    SplitInterval& spilled = from > interval.start ? split_interval(interval, from) : interval;
    spilled.location = kNoLocation;
    const int use = spilled.parent->find_next_use(spilled.start);
    if (use >= spilled.end) return;
    const int reload_at = find_reload_position(use, std::max(until, spilled.start));
    unhandled_.push(reload_at > spilled.start ? &split_interval(spilled, reload_at) : &spilled);
  }

  // Hoists the reload out of the loops around `use` that contain no call.
  int find_reload_position(int use, int min_position) const {
    int position = use - use % kPositionsPerNode;
    const Block* block = allocation_.get_block(use);
    for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
      const int start = allocation_.get_block_start(loop->header);
      if (start <= min_position || loop->header->is_cold != block->is_cold || loop_extents_[loop->header->id].has_call)
        break;
      position = start;
    }
    return position;
  }

  // The spill position for a register that is clobbered at `latest`: soon after the last use, at the lowest loop depth.
  int find_spill_position(const SplitInterval& interval, int latest) const {
    const int earliest = std::max(interval.parent->find_previous_use(latest) + 1, interval.start);
    const Block* latest_block = allocation_.get_block(latest);
    int best_position = latest;
    unsigned best_depth = latest_block->get_loop_depth();
    for (unsigned id = latest_block->id; !latest_block->is_cold && id > 0 && allocation_.block_starts[id] >= earliest;
         --id) {
      const Block* block = allocation_.graph.blocks[id];
      const unsigned depth = block->get_loop_depth() - (block->is_loop_header() ? 1 : 0);
      if (depth <= best_depth) {
        best_position = allocation_.block_starts[id];
        best_depth = depth;
      }
    }
    return best_position;
  }

  Location get_assigned_location(const Node* value, int position) const {
    const LiveInterval* parent = allocation_.intervals_by_id[value->id];
    return parent != nullptr && position <= position_ ? parent->get_location(position) : kNoLocation;
  }

  // The register that would save a move.
  Location find_preferred_register(const SplitInterval& interval) const {
    const LiveInterval& parent = *interval.parent;
    const Node* value = parent.value;
    const Block* block = allocation_.get_block(interval.start);
    if (value->is_op(Opcode::kParameter) && interval.start == 0) {
      return value->index < static_cast<int>(kArgumentRegisterCount) ? kArgumentRegisters[value->index] : kNoLocation;
    }
    if (interval.start == allocation_.get_block_start(block)) {
      for (unsigned edge = 0; edge < block->predecessors.size(); ++edge) {
        const Node* source = interval.start == parent.definition ? value->inputs[edge] : value;
        const Location location =
            get_assigned_location(source, allocation_.get_block_end(block->predecessors[edge]) - 1);
        if (location != kNoLocation) return location;
      }
    }
    if (parent.phi != nullptr) {
      const Location location = get_assigned_location(parent.phi->value, parent.phi->definition);
      if (location != kNoLocation) return location;
    }
    if (parent.hint != kNoLocation || value->inputs.empty() || interval.start != parent.definition) return parent.hint;
    return get_assigned_location(value->inputs[0], interval.start);
  }

  void allocate_interval(SplitInterval& interval) {
    const std::uint32_t registers = is_floating(interval.parent->value->kind) ? kVectorRegisters : kGeneralRegisters;
    const int call_position = find_first_covered_position(interval, allocation_.call_positions);
    const int leaf_call_position =
        std::min(call_position, find_first_covered_position(interval, allocation_.leaf_call_positions));
    auto get_clobber_position = [&](Location location) {
      return (kCalleeSavedRegisters >> location & 1) != 0 ? call_position : leaf_call_position;
    };
    const int first_use = interval.parent->find_next_use(interval.start);
    if (call_position < first_use && interval.parent->value->is_op(Opcode::kPhi) &&
        !allocation_.get_block(call_position)->is_cold) {
      return spill_interval(interval, interval.start, call_position);
    }

    std::uint32_t free_registers = registers;
    for (const SplitInterval* other_interval : active_) free_registers &= ~(1U << other_interval->location);
    Location chosen_register = allocate_free_register(interval, free_registers, get_clobber_position);
    if (chosen_register == kNoLocation) chosen_register = allocate_blocked_register(interval, registers, first_use);
    if (chosen_register == kNoLocation) return spill_interval(interval, interval.start, interval.start);
    interval.location = chosen_register;
    if (get_clobber_position(chosen_register) < interval.end)
      spill_interval(interval, find_spill_position(interval, get_clobber_position(chosen_register)),
                     get_clobber_position(chosen_register));
  }

  // Splits `interval` if an inactive interval needs the register before its end.
  template <class GetClobberPosition>
  Location allocate_free_register(SplitInterval& interval, std::uint32_t free_registers,
                                  GetClobberPosition get_clobber_position) {
    if (free_registers == 0) return kNoLocation;
    RegisterPositions next_intersection;
    next_intersection.fill(kMaxPosition);
    for (const SplitInterval* other_interval : inactive_) {
      if ((free_registers >> other_interval->location & 1) == 0) continue;
      next_intersection[other_interval->location] =
          std::min(next_intersection[other_interval->location], find_first_intersection(*other_interval, interval));
    }
    auto get_free_until = [&](Location location) {
      return std::min(next_intersection[location], get_clobber_position(location));
    };
    const Location preferred = find_preferred_register(interval);
    Location best_register = preferred != kNoLocation && (free_registers >> preferred & 1) != 0
                                 ? preferred
                                 : std::countr_zero(free_registers);
    // A move in cold code costs less than losing the preferred register.
    if (best_register != preferred || (get_free_until(best_register) != kMaxPosition &&
                                       !allocation_.get_block(get_free_until(best_register))->is_cold)) {
      for_each_register(free_registers, [&](Location location) {
        best_register = get_free_until(location) > get_free_until(best_register) ? location : best_register;
      });
    }
    if (next_intersection[best_register] < get_clobber_position(best_register))
      unhandled_.push(&split_interval(interval, next_intersection[best_register]));
    return best_register;
  }

  // A use earlier in the loop comes again in its next iteration.
  int compute_next_use(const SplitInterval& interval) const {
    const int use = interval.parent->find_next_use(position_);
    const Block* block = allocation_.get_block(position_);
    if (block->loop == nullptr || block->is_cold) return use;
    const Block* header = block->loop->header;
    return interval.parent->find_previous_use(position_) >= allocation_.get_block_start(header)
               ? std::min(use, loop_extents_[header->id].end)
               : use;
  }

  // Evicts the interval with the farthest next use, unless that is `interval` itself.
  Location allocate_blocked_register(SplitInterval& interval, std::uint32_t registers, int first_use) {
    if (first_use >= interval.end) return kNoLocation;
    SplitInterval* victim = nullptr;
    int farthest_use = -1;
    for (SplitInterval* other_interval : active_) {
      if ((registers >> other_interval->location & 1) == 0 || compute_next_use(*other_interval) <= farthest_use)
        continue;
      victim = other_interval;
      farthest_use = compute_next_use(*other_interval);
    }
    if (farthest_use < first_use) return kNoLocation;

    const Location location = victim->location;
    std::erase(active_, victim);
    spill_interval(*victim,
                   find_spill_position(*victim, position_ % kPositionsPerNode == kWrite ? position_ - 1 : position_),
                   position_);
    for (SplitInterval* other_interval : inactive_) {
      if (other_interval->location == location && other_interval->end > position_ &&
          find_first_intersection(*other_interval, interval) != kMaxPosition) {
        unhandled_.push(&split_interval(*other_interval, position_));
      }
    }
    return location;
  }

  RegisterAllocation& allocation_;
  std::vector<LoopExtent> loop_extents_;  // by the header's id
  int position_ = 0;
  std::priority_queue<SplitInterval*, std::vector<SplitInterval*>, StartsLater> unhandled_;
  std::vector<SplitInterval*> active_;    // live here, in a register
  std::vector<SplitInterval*> inactive_;  // in a register, but in a hole here
};

}  // namespace

void run_linear_scan(RegisterAllocation& allocation) { LinearScan(allocation).allocate_registers(); }

}  // namespace tessera::vm::jit
