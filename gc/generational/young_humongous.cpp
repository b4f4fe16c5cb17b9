#include "gc/generational/young_humongous.h"

#include <algorithm>

#include "base/assert.h"
#include "gc/allocate/humongous.h"

namespace tessera::gc {

Block YoungHumongousObjects::allocate_object(std::size_t bytes) {
  // Counted first, so that other threads never attribute the regions to the old generation.
  reporter_.eden_humongous_bytes += bytes;
  const Block block = allocate_humongous_block(table_, bytes);
  if (block) {
    set_state(table_.get_region(block.start), regions::kYoung);
  } else {
    reporter_.eden_humongous_bytes -= bytes;
  }
  return block;
}

std::size_t YoungHumongousObjects::get_used_bytes() const {
  return reporter_.eden_humongous_bytes + reporter_.survivor_humongous_bytes;
}

std::vector<Region*> YoungHumongousObjects::get_start_regions() const {
  std::vector<Region*> starts = table_.snapshot({RegionKind::kHumongousStart});
  std::erase_if(starts, [](const Region* start) { return !start->has_state(regions::kYoung); });
  return starts;
}

std::vector<Region*> YoungHumongousObjects::age_or_promote_objects(EvacuationResult& result,
                                                                   unsigned tenuring_threshold,
                                                                   std::size_t survivor_capacity) {
  std::vector<Region*> promoted;
  std::size_t survived_bytes = 0;
  for (Region* start : get_start_regions()) {
    TESSERA_ASSERT(start->get_state() == regions::kYoung && start->age <= Header::kMaxAge);
    const std::size_t bytes = table_.get_humongous_range(*start).size();
    const bool is_below_threshold = start->age < tenuring_threshold;
    result.source_bytes[start->age] += bytes;
    if (is_below_threshold && result.get_survived_bytes() + bytes <= survivor_capacity) {
      start->age = std::min(start->age + 1U, Header::kMaxAge);
      result.survivor_bytes[start->age] += bytes;
      survived_bytes += bytes;
    } else {
      result.survivors_overflowed |= is_below_threshold;
      set_state(*start, 0);
      promoted.push_back(start);
    }
  }
  reporter_.eden_humongous_bytes = 0;
  reporter_.survivor_humongous_bytes = survived_bytes;
  return promoted;
}

void YoungHumongousObjects::promote_all_objects() {
  for (Region* start : get_start_regions()) set_state(*start, 0);
  reporter_.eden_humongous_bytes = reporter_.survivor_humongous_bytes = 0;
}

void YoungHumongousObjects::set_state(Region& start, unsigned state) const {
  for (const Region& region : table_.get_humongous_regions(start)) region.set_state(state);
}

}  // namespace tessera::gc
