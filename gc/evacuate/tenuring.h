// Dynamic tenuring by TargetSurvivorRatio.
#pragma once

#include <algorithm>
#include <cstddef>

namespace tessera::gc {

// The lowest age at which the cumulative `survivor_bytes` exceed `desired_bytes`, but at most `max_threshold`.
template <class Ages>
unsigned compute_tenuring_threshold(const Ages& survivor_bytes, std::size_t desired_bytes, unsigned max_threshold) {
  std::size_t total_bytes = 0;
  for (unsigned age = 1; age < std::min<std::size_t>(max_threshold, survivor_bytes.size()); ++age) {
    total_bytes += survivor_bytes[age];
    if (total_bytes > desired_bytes) return age;
  }
  return max_threshold;
}

}  // namespace tessera::gc
