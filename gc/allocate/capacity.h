// MinHeapFreeRatio and MaxHeapFreeRatio, for every collector.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gc/config/heap_flags.h"

namespace tessera::gc {

// The size nearest to `capacity_bytes` at which `used_bytes` leaves a free percentage between the two ratios.
inline std::size_t compute_capacity(std::size_t used_bytes, std::size_t capacity_bytes) {
  const auto compute_size_at_free_percent = [&](std::int64_t percent) {
    return percent < 100 ? used_bytes * 100 / (100 - percent) : SIZE_MAX;
  };
  return std::clamp(capacity_bytes, compute_size_at_free_percent(*min_heap_free_ratio),
                    compute_size_at_free_percent(*max_heap_free_ratio));
}

}  // namespace tessera::gc
