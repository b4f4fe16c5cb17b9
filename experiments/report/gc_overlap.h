// How much of the slow requests' latency coincides with garbage collection.
#pragma once

#include <span>
#include <vector>

#include "experiments/logs/gc_log.h"
#include "experiments/stats/requests.h"

namespace tessera::lab {

// The union of a log's GC pauses and stalls. It excludes pacing, whose times are not logged, and safepoints without a
// collection.
class GcIntervals {
 public:
  GcIntervals(const GcLog& log, bool includes_concurrent_phases);

  double compute_overlap_ms(const SlowRequest& request) const;

 private:
  struct Interval {
    double start_ms;
    double end_ms;
    double preceding_ms = 0;  // the total duration of the earlier intervals
  };

  double sum_duration_before(double time_ms) const;

  std::vector<Interval> intervals_;  // sorted and disjoint
};

// Totals over slow requests.
struct TailOverlap {
  void add_run(const GcLog& log, std::span<const SlowRequest> requests);
  TailOverlap& operator+=(const TailOverlap& other);

  std::size_t request_count = 0;
  std::size_t overlapping_request_count = 0;  // with a pause or stall
  double latency_ms = 0;
  double wait_ms = 0;        // the part of latency_ms in pauses and stalls
  double concurrent_ms = 0;  // the part in concurrent phases, outside pauses and stalls
};

}  // namespace tessera::lab
