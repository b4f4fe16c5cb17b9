// The card table as the young generation's remembered set.
//
// Between pauses, a card outside the young generation is not clean if a slot in it points to a young object.
// The barrier also dirties young cards, which nobody reads.
#pragma once

#include "gc/evacuate/evacuation.h"
#include "regions/card_table.h"

namespace tessera::gc {

class CardRememberedSet {
 public:
  explicit CardRememberedSet(TracingServices& services);

  // Before an evacuation: clears every card and returns the old-to-young slots. Unmarked objects are skipped if
  // `skip_unmarked`. Each card that was not clean is dirtied in `mod_union_table`, unless that is null.
  RememberedSet collect_dirty_slots(bool skip_unmarked, const regions::CardTable* mod_union_table);
  // After an evacuation: dirties the cards of `result.young_slots`.
  void dirty_young_slots(const EvacuationResult& result);
  void clear_all_cards();

  std::unique_ptr<Collector::SlotCheck> make_slot_check() const;

  regions::CardTable table;
  ObjectStartTable object_starts;

 private:
  void scan_region(const Region& region, bool skip_unmarked, const regions::CardTable* mod_union_table,
                   RememberedSet& slots);

  TracingServices& services_;
};

}  // namespace tessera::gc
