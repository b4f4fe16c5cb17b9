#include "experiments/stats/utilization.h"

#include <algorithm>

namespace tessera::lab {

WaitTimeline::WaitTimeline(const GcLog& log, Scope scope) : span_ms_(log.end_ms - log.begin_ms) {
  waits_.reserve(log.pauses.size());
  for (const Pause& pause : log.pauses) waits_.push_back({pause.start_ms, pause.duration_ms});
  if (scope == Scope::kPauses || log.stalls.empty()) return;

  pacing_ms_ = log.sum_stall_ms(StallKind::kPacing);
  std::vector<Interval> intervals = std::move(waits_);
  for (const Stall& stall : log.stalls) {
    const double start_ms = std::fmax(stall.end_ms - stall.duration_ms, log.begin_ms);
    if (stall.kind != StallKind::kPacing && stall.end_ms > start_ms)
      intervals.push_back({start_ms, stall.end_ms - start_ms});
  }
  std::erase_if(intervals, [](const Interval& interval) { return !is_logged(interval.start_ms); });
  std::ranges::sort(intervals, {}, &Interval::start_ms);
  waits_ = {};
  for (const Interval& interval : intervals) {
    if (waits_.empty() || interval.start_ms >= waits_.back().start_ms + waits_.back().duration_ms) {
      waits_.push_back(interval);
    } else {
      Interval& last = waits_.back();
      last.duration_ms = std::max(last.duration_ms, interval.start_ms + interval.duration_ms - last.start_ms);
    }
  }
}

double WaitTimeline::compute_utilization() const {
  double wait_ms = pacing_ms_;
  for (const Interval& wait : waits_) wait_ms += wait.duration_ms;
  return std::max(1 - wait_ms / span_ms_, 0.0);
}

// Only windows that start at a wait need testing. One that passes the log's end cannot exceed the last complete one.
double WaitTimeline::compute_minimum_utilization(double window_ms) const {
  window_ms = std::min(window_ms, span_ms_);
  double max_wait_ms = 0;
  double wait_ms = 0;  // the total duration of waits [first, next)
  for (std::size_t first = 0, next = 0; first < waits_.size(); wait_ms -= waits_[first++].duration_ms) {
    const double window_end_ms = waits_[first].start_ms + window_ms;
    while (next <= first || (next < waits_.size() && waits_[next].start_ms < window_end_ms)) {
      wait_ms += waits_[next++].duration_ms;
    }
    const Interval& last = waits_[next - 1];
    max_wait_ms = std::max(max_wait_ms, wait_ms - std::max(last.start_ms + last.duration_ms - window_end_ms, 0.0));
  }
  const double utilization = 1 - max_wait_ms / window_ms;
  return utilization < 1e-6 ? 0 : utilization;
}

}  // namespace tessera::lab
