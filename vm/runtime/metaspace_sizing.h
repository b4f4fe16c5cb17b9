// Pure functions that compute the metaspace usage threshold at which a collection is triggered.
#pragma once

#include <algorithm>
#include <cstddef>

namespace tessera::vm {

struct MetaspaceSizing {
  std::size_t initial_threshold_bytes;
  std::size_t min_expansion_bytes;
  std::size_t max_expansion_bytes;
  unsigned min_free_percent;  // below 100
  unsigned max_free_percent;

  // The threshold after a collection that left `used_bytes`. Keeps the free ratio between min_free_percent and
  // max_free_percent.
  std::size_t compute_next_threshold(std::size_t threshold_bytes, std::size_t used_bytes) const {
    std::size_t min_threshold_bytes = used_bytes * 100 / (100 - min_free_percent);
    if (min_threshold_bytes >= threshold_bytes + min_expansion_bytes) return min_threshold_bytes;
    if (threshold_bytes < used_bytes + min_expansion_bytes) return used_bytes + min_expansion_bytes;
    if (max_free_percent == 100) return threshold_bytes;
    return std::min(threshold_bytes, std::max({initial_threshold_bytes, used_bytes + min_expansion_bytes,
                                               used_bytes * 100 / (100 - max_free_percent)}));
  }

  // The threshold increase when `requested_bytes` exceeds the threshold even after a collection.
  std::size_t compute_expansion(std::size_t requested_bytes) const {
    if (requested_bytes <= min_expansion_bytes) return min_expansion_bytes;
    return requested_bytes <= max_expansion_bytes ? max_expansion_bytes : requested_bytes + min_expansion_bytes;
  }
};

}  // namespace tessera::vm
