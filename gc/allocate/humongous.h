// An object larger than half a region gets dedicated contiguous regions.
#pragma once

#include "regions/region_table.h"

namespace tessera::gc {

inline bool is_humongous(const regions::RegionTable& table, std::size_t bytes) {
  return bytes > table.get_region_bytes() / 2;
}

// The size of all humongous objects, without the unused end of each one's last region.
inline std::size_t get_humongous_object_bytes(const regions::RegionTable& table) {
  return table.get_used_bytes(regions::RegionKind::kHumongousStart) +
         table.get_used_bytes(regions::RegionKind::kHumongousTail);
}

// `state` applies to the first region: with kHasRememberedSet, every reference to the object is remembered.
inline regions::Block allocate_humongous_block(regions::RegionTable& table, std::size_t bytes, unsigned state = 0) {
  const regions::Region* const first = table.allocate_humongous_regions(bytes);
  if (first == nullptr) return {};
  first->set_state(state);
  return {first->bottom, first->bottom + bytes};
}

}  // namespace tessera::gc
