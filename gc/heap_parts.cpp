#include "gc/heap_parts.h"

#include <algorithm>

#include "base/native_resources.h"
#include "base/system_limits.h"
#include "gc/allocate/tlab.h"
#include "gc/barrier/access.h"
#include "gc/config/heap_flags.h"

namespace tessera::gc {
namespace {

// Less than half of an object's regions is unused, so twice MaxHeapSize holds any objects that fit the quotas.
std::size_t get_reserved_bytes(const CollectorDescription& description) {
  if (!description.has_byte_quotas) return *max_heap_size;
  // The rest of the address range stays available to a host process that has mappings there.
  const std::size_t limit = std::min(RegionTable::kMaxHeapBytes / 4 * 3, base::get_address_space_limit() / 2);
  const std::size_t alignment = std::max(*region_size, regions::kHugePageBytes);
  return std::clamp(limit / alignment * alignment, *max_heap_size, 2 * *max_heap_size);
}

}  // namespace

HeapParts::HeapParts(Host& host, const CollectorDescription& description)
    : TracingServices{.regions = RegionTable({.region_bytes = *region_size,
                                              .max_bytes = get_reserved_bytes(description),
                                              .initial_bytes = *initial_heap_size,
                                              .use_huge_pages = *use_huge_pages,
                                              .poison_freed_regions = *poison_freed_regions}),
                      .roots = {host, safepoints},
                      .reporter = Reporter(regions, {description.pools, description.bean_names,
                                                     description.young_bean_manages_old, description.has_byte_quotas})},
      host(host),
      description(description) {}

void HeapParts::attach_thread(Mutator& self, ThreadRole role) {
  safepoints.register_thread(self, role);
  const base::InfallibleAllocationScope infallible;
  active_barrier_set->attach_thread(self);
}

void HeapParts::detach_thread(Mutator& self) {
  TESSERA_ASSERT(!self.is_blocked);
  retire_tlab(self);
  active_barrier_set->flush_thread(self);
  safepoints.unregister_thread(self);
  active_barrier_set->detach_thread(self);
}

}  // namespace tessera::gc
