#include "gc/throughput/adaptive_sizing.h"

#include <utility>

#include "regions/block.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kSpaceAlignment = 64 * regions::kKiB;
// One kind of collection must cost this factor more than the other before the tenuring threshold changes.
constexpr double kCostMargin = 1.1;

std::size_t align_space_size(double bytes) {
  return regions::round_up(std::max<std::size_t>(bytes, 1), kSpaceAlignment);
}

double measure_time_fraction(base::Nanos start, base::Nanos end, base::Nanos& last_end) {
  return static_cast<double>(end - start) / std::max<base::Nanos>(end - std::exchange(last_end, end), 1);
}

}  // namespace

AdaptiveSizing::YoungSizes AdaptiveSizing::record_young_collection(YoungSizes current, base::Nanos start,
                                                                   base::Nanos end, std::size_t survived_bytes,
                                                                   bool has_overflowed) {
  young_time_fraction_.add_sample(measure_time_fraction(start, end, last_young_end_));
  young_pause_ns_.add_sample(end - start);
  survived_bytes_.add_sample(survived_bytes);

  YoungSizes next = current;
  next.survivor_bytes = std::min(align_space_size(survived_bytes_.get_padded_mean(3)), goals_.max_survivor_bytes);
  // Copying survivors again is the young collections' cost, and promoting them early is the full ones'.
  if ((has_overflowed && next.survivor_bytes == goals_.max_survivor_bytes) ||
      young_time_fraction_.get_mean() > kCostMargin * full_time_fraction_.get_mean()) {
    next.tenuring_threshold = std::max(current.tenuring_threshold, 2U) - 1;
  } else if (full_time_fraction_.get_mean() > kCostMargin * young_time_fraction_.get_mean()) {
    ++next.tenuring_threshold;
  }
  next.tenuring_threshold = std::min(next.tenuring_threshold, goals_.max_tenuring_threshold);

  const bool misses_pause_goal = goals_.max_pause_ns != 0 && young_pause_ns_.get_padded_mean(1) > goals_.max_pause_ns;
  const double factor = misses_pause_goal ? 0.75 : get_gc_time_fraction() > goals_.gc_time_fraction ? 2 : 0.95;
  const std::size_t young_bytes = std::clamp(align_space_size(current.eden_bytes * factor) + 2 * next.survivor_bytes,
                                             goals_.min_young_bytes, goals_.max_young_bytes);
  next.survivor_bytes = std::min(next.survivor_bytes, young_bytes / 3 & ~(kSpaceAlignment / 8 - 1));
  next.eden_bytes = young_bytes - 2 * next.survivor_bytes;
  return next;
}

void AdaptiveSizing::record_full_collection(base::Nanos start, base::Nanos end) {
  full_time_fraction_.add_sample(measure_time_fraction(start, end, last_full_end_));
}

std::size_t AdaptiveSizing::compute_old_bytes(std::size_t current_bytes, std::size_t used_bytes) const {
  const double free_bytes = regions::excess(current_bytes, used_bytes);
  // The time between full collections grows with the free space after each.
  return align_space_size(used_bytes + (full_time_fraction_.get_mean() > goals_.gc_time_fraction / 2
                                            ? std::max<double>(2 * free_bytes, used_bytes)
                                            : 0.9 * free_bytes));
}

}  // namespace tessera::gc
