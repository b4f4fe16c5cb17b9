// The full collection of every collector: marks the whole heap and slides the live objects to lower addresses.
#pragma once

#include "gc/allocate/object_starts.h"
#include "gc/pause/pause.h"

namespace tessera::gc {

struct CompactionPlan {
  // Also clears soft references, moves humongous objects and compacts dense regions.
  bool last_resort = false;
  unsigned workers = 1;
  ObjectStartTable* object_starts = nullptr;  // rebuilt if not null
};

// Afterwards every region is free, old or humongous, none has a remembered set, and no RememberedSlot is valid. Any
// concurrent marking must have been aborted. Returns the old region with the most free space at its end, or null.
Region* compact_heap(Pause& pause, const CompactionPlan& plan);

}  // namespace tessera::gc
