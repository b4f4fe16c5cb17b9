// Decides when CMS starts a cycle, from measurements only.
#pragma once

#include <cstddef>

#include "base/average.h"
#include "base/clock.h"

namespace tessera::gc {

class CycleTrigger {
 public:
  CycleTrigger(unsigned occupancy_percent, bool use_prediction)
      : occupancy_percent_(occupancy_percent), use_prediction_(use_prediction) {}

  void record_young_collection(base::Nanos interval, std::size_t promoted_bytes) {
    young_interval_ns_.add_sample(interval);
    promoted_bytes_.add_sample(promoted_bytes);
  }
  void record_cycle(base::Nanos duration) { cycle_ns_.add_sample(duration); }

  bool should_start_cycle(std::size_t used_bytes, std::size_t capacity_bytes) const {
    if (100 * used_bytes >= occupancy_percent_ * capacity_bytes) return true;
    if (!use_prediction_) return false;
    // The first cycle starts early, to measure the cycle duration.
    if (!cycle_ns_.has_samples()) return 2 * used_bytes >= capacity_bytes;
    // Adds two collections: the next check is one collection later, and the last one needs space for its promotion.
    const double collection_count = cycle_ns_.get_padded_mean(2) / std::max(young_interval_ns_.get_mean(), 1.0) + 2;
    return used_bytes + collection_count * promoted_bytes_.get_padded_mean(2) >= capacity_bytes;
  }

 private:
  unsigned occupancy_percent_;
  bool use_prediction_;
  base::DecayingAverage young_interval_ns_{1e9};
  base::DecayingAverage promoted_bytes_{0};
  base::DecayingAverage cycle_ns_{0};
};

}  // namespace tessera::gc
