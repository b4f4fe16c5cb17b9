// The share of time in which the mutators ran.
#pragma once

#include <vector>

#include "experiments/logs/gc_log.h"

namespace tessera::lab {

// The periods in which the mutators of a log did not all run. The log must have times.
class WaitTimeline {
 public:
  enum class Scope { kPauses, kPausesAndStalls };

  WaitTimeline(const GcLog& log, Scope scope);

  // The fraction, from 0 to 1, of the log's time range without a wait.
  double compute_utilization() const;
  // The minimum of that fraction over all windows of `window_ms`. It excludes pacing, whose times are not logged.
  double compute_minimum_utilization(double window_ms) const;

 private:
  struct Interval {
    double start_ms;
    double duration_ms;
  };

  std::vector<Interval> waits_;  // sorted and disjoint
  double span_ms_;
  double pacing_ms_ = 0;
};

}  // namespace tessera::lab
