// The heap as HotSpot prints it at exit and around each pause.
#pragma once

#include <string>
#include <vector>

#include "gc/collector.h"
#include "gc/events/events.h"
#include "regions/block.h"

namespace tessera::gc {

// A space is not a contiguous address range, so the printed addresses are nominal: the spaces are laid out
// consecutively in `heap`.
std::vector<std::string> format_heap_summary(const CollectorDescription& description, Block heap,
                                             const HeapSnapshot& snapshot, const MetaspaceUsage& metaspace);

}  // namespace tessera::gc
