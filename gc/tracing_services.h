// The services that marking, evacuation and compaction share. None of them leads to a collector or an algorithm.
#pragma once

#include "gc/events/reporter.h"
#include "gc/object/mark_bitmap.h"
#include "gc/roots/root_registry.h"
#include "gc/workers/workers.h"
#include "regions/card_table.h"
#include "regions/region_table.h"

namespace tessera::gc {

using regions::Region;
using regions::RegionKind;
using regions::RegionTable;

struct TracingServices {
  RegionTable regions;
  MarkBitmap mark_bitmap{regions};
  // Reserved once, so that a full collection works at the address space limit.
  regions::PerCard<Ref> compaction_destinations{regions.get_heap_range()};
  RootRegistry roots;
  Workers workers{};
  Reporter reporter;
};

}  // namespace tessera::gc
