// The humongous objects of the young generation. They never move: an object ages, and is promoted, in place.
//
// Invariant: all regions of such an object have the state kYoung. The `age` of its first region is 0 in eden, and
// otherwise the number of young collections that it has survived.
#pragma once

#include <vector>

#include "gc/evacuate/evacuation.h"

namespace tessera::gc {

class YoungHumongousObjects {
 public:
  explicit YoungHumongousObjects(TracingServices& services) : table_(services.regions), reporter_(services.reporter) {}

  // Thread-safe. Empty if no run of free regions is long enough.
  Block allocate_object(std::size_t bytes);
  std::size_t get_used_bytes() const;

  // The following functions require a safepoint. This one returns the first region of each object.
  std::vector<Region*> get_start_regions() const;
  // After an evacuation, which has freed the dead objects: ages each one that is below `tenuring_threshold` and fits
  // the remaining `survivor_capacity`, and promotes the others. Adds both to `result` and returns the promoted ones.
  std::vector<Region*> age_or_promote_objects(EvacuationResult& result, unsigned tenuring_threshold,
                                              std::size_t survivor_capacity);
  void promote_all_objects();

 private:
  void set_state(Region& start, unsigned state) const;

  RegionTable& table_;
  Reporter& reporter_;
};

}  // namespace tessera::gc
