// Parallel's sizing policy, which uses only measurements. Its goals, by priority: pause time, throughput, footprint.
#pragma once

#include <cstddef>

#include "base/average.h"
#include "base/clock.h"

namespace tessera::gc {

class AdaptiveSizing {
 public:
  struct Goals {
    base::Nanos max_pause_ns;  // 0: none
    double gc_time_fraction;   // of total time
    std::size_t min_young_bytes;
    std::size_t max_young_bytes;
    std::size_t max_survivor_bytes;
    unsigned max_tenuring_threshold;
  };

  struct YoungSizes {
    std::size_t eden_bytes;
    std::size_t survivor_bytes;
    unsigned tenuring_threshold;
  };

  explicit AdaptiveSizing(const Goals& goals) : goals_(goals) {}

  // Each takes the collection's `start` and `end` times. `survived_bytes` includes survivor space overflow.
  YoungSizes record_young_collection(YoungSizes current, base::Nanos start, base::Nanos end, std::size_t survived_bytes,
                                     bool has_overflowed);
  void record_full_collection(base::Nanos start, base::Nanos end);

  // The size for an old generation that holds `used_bytes` after a full collection.
  std::size_t compute_old_bytes(std::size_t current_bytes, std::size_t used_bytes) const;
  // The recent fraction of time spent collecting.
  double get_gc_time_fraction() const { return young_time_fraction_.get_mean() + full_time_fraction_.get_mean(); }

 private:
  Goals goals_;
  base::DecayingAverage young_time_fraction_{0};
  base::DecayingAverage full_time_fraction_{0};
  base::DecayingAverage young_pause_ns_{0};
  base::DecayingAverage survived_bytes_{0};
  base::Nanos last_young_end_ = 0;
  base::Nanos last_full_end_ = 0;
};

}  // namespace tessera::gc
