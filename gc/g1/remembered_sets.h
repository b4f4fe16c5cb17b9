// G1's remembered sets, which are filled from the store buffers.
//
// Invariants, whenever the mutators' buffers are empty, for all slots but those in the DirtyCardSet:
//  1. Every slot outside the young generation that points into it is in the young set. An entry is removed only in a
//     pause, because the barrier does not enqueue a slot that already holds a young reference.
//  2. Every slot in another region that points into a region with a remembered set is in that set, except that the
//     sets of new candidates are complete only when the cycle has ended. A set that exceeds its size limit is dropped,
//     which bounds memory and keeps popular regions out of the collection set.
#pragma once

#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/evacuate/evacuation.h"
#include "gc/g1/dirty_card_set.h"

namespace tessera::gc {

class RememberedSets {
 public:
  explicit RememberedSets(RegionTable& table) : table_(table), size_limits_(table.get_regions().size()) {}

  // Thread-safe. Returns the size of the young set.
  std::size_t add_buffered_slots(std::span<const std::uintptr_t> entries);

  // The following functions require a safepoint.
  void start_remembered_set(Region& region, std::size_t incoming_count);
  void add_evacuation_slots(EvacuationResult& result);
  // Whether any remembered slot still points to the humongous object, which must have a remembered set.
  bool is_referenced(Region& humongous_start) const;
  std::unique_ptr<Collector::SlotCheck> make_slot_check(const DirtyCardSet& dirty_cards, bool are_sets_complete) const;

  RememberedSet young_set;

 private:
  void add_to_region_set(RememberedSlot slot);

  RegionTable& table_;
  base::Mutex<base::LockRank::kRememberedSets> lock_;
  std::vector<std::size_t> size_limits_;
};

}  // namespace tessera::gc
