// Heap verification by an independent trace, which shares no code with the collectors' traces. The world must be
// stopped. A failure message names the object, the field, the regions and the violated invariant; success is "".
#pragma once

#include <string>

#include "base/function_ref.h"
#include "gc/collector.h"
#include "gc/object/mark_bitmap.h"
#include "gc/roots/root_registry.h"
#include "regions/region_table.h"

namespace tessera::gc {

using regions::RegionTable;

// Checks that every reachable reference points to a well-formed object, and is remembered where required.
std::string find_heap_violation(RegionTable& table, RootRegistry& roots, Collector& collector);
// Checks that every strongly reachable object is live according to the mark bitmap.
std::string find_unmarked_object(RegionTable& table, RootRegistry& roots, const MarkBitmap& marks);

void for_each_reachable_object(const RegionTable& table, RootRegistry& roots, const Collector& collector,
                               base::FunctionRef<void(Ref)> visit);

}  // namespace tessera::gc
