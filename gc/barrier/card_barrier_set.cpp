#include "gc/barrier/card_barrier_set.h"

#include "gc/barrier/raw_copy.h"

namespace tessera::gc {

void CardBarrierSet::copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) {
  // The cards of young regions are never read.
  if (regions::is_young_address(destination.address())) {
    return copy_refs_raw(source.address(), destination.address(), count);
  }
  for_each_destination_card(source.address(), destination.address(), count,
                            [&](Ref* from, Ref* to, std::size_t slot_count) {
                              copy_refs_raw(from, to, slot_count);
                              apply_store_barrier(self, Slot(to), {}, {});
                            });
}

}  // namespace tessera::gc
