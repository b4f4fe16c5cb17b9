// Copies the live objects out of a collection set, on any number of workers. The caller makes all policy decisions.
//
// Invariants:
//  1. The worker whose compare-and-swap installs the forwarding header owns the copy.
//  2. An object is self-forwarded on evacuation failure or in a pinned region, and its region becomes old.
//     A live young humongous object is self-forwarded too, but stays young, and is in none of the result's counts.
//  3. On return no root or live slot points into a freed region.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "gc/allocate/allocator.h"
#include "gc/pause/pause.h"

namespace tessera::gc {

using regions::RememberedSet;
using regions::RememberedSlot;

struct EvacuationPlan {
  // All young regions, and any old ones. For a young humongous object, only its first region.
  std::vector<Region*> regions;
  // Every slot outside `regions` that may point into them, or to a humongous object in `reclaim_candidates`.
  RememberedSet& slots;
  Allocator& survivors;
  Allocator& old;
  unsigned tenuring_threshold;                // a young object of this age goes to `old`
  ObjectStartTable* object_starts = nullptr;  // records each object that becomes old
  // Humongous objects with a remembered set that are freed unless the evacuation finds a reference to them.
  std::vector<Region*> reclaim_candidates{};
  // Further slots like `slots`, as ranges that hold only references, and whether the result must list them too.
  std::span<const Block> slot_ranges{};
  bool remember_slot_ranges = true;
};

// Totals over all workers.
struct EvacuationCounts {
  AgeTable survivor_bytes{};  // by the age of the copy
  AgeTable source_bytes{};    // young objects that were live, by their age before
  std::size_t old_bytes = 0;  // from old regions
  std::size_t self_forwarded_bytes = 0;
  std::size_t objects = 0;
  std::size_t reference_count = 0;  // discovered
  std::size_t live_slot_count = 0;  // the plan's slots that pointed into the collection set
  bool survivors_overflowed = false;
  bool failed = false;  // evacuation failure: some copy could not be allocated

  std::size_t get_young_live_bytes() const;  // all that was live in young regions
  std::size_t get_survived_bytes() const;    // the part of that which is still young
  std::size_t get_promoted_bytes() const { return get_young_live_bytes() - get_survived_bytes(); }
  EvacuationCounts& operator+=(const EvacuationCounts& other);
};

struct EvacuationResult : EvacuationCounts {
  // The slots outside the young generation that point into it, and into regions with a remembered set. The slots of
  // young humongous objects count as outside, so that the caller may promote these objects.
  RememberedSet young_slots;
  RememberedSet old_target_slots;
  std::vector<Region*> retained_regions;
  std::vector<Block> freed_humongous;
  base::Nanos copy_time = 0;
};

// Adds its own phases to the pause.
EvacuationResult evacuate(Pause& pause, const EvacuationPlan& plan);

}  // namespace tessera::gc
