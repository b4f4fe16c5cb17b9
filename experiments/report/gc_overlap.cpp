#include "experiments/report/gc_overlap.h"

#include <algorithm>
#include <iterator>

namespace tessera::lab {

GcIntervals::GcIntervals(const GcLog& log, bool includes_concurrent_phases) {
  std::vector<Interval> unsorted;
  unsorted.reserve(log.pauses.size());
  for (const Pause& pause : log.pauses) unsorted.push_back({pause.start_ms, pause.get_end_ms()});
  for (const Stall& stall : log.stalls) {
    if (stall.kind != StallKind::kPacing && !is_logged(stall.safepoint_ms))
      unsorted.push_back({stall.end_ms - stall.duration_ms, stall.end_ms});
  }
  if (includes_concurrent_phases) {
    for (const ConcurrentPhase& phase : log.concurrent_phases)
      unsorted.push_back({phase.end_ms - phase.duration_ms, phase.end_ms});
  }
  std::erase_if(unsorted, [](const Interval& interval) { return !is_logged(interval.start_ms); });
  std::ranges::sort(unsorted, {}, &Interval::start_ms);
  for (const Interval& interval : unsorted) {
    if (intervals_.empty() || interval.start_ms > intervals_.back().end_ms) {
      const double preceding_ms =
          intervals_.empty() ? 0
                             : intervals_.back().preceding_ms + intervals_.back().end_ms - intervals_.back().start_ms;
      intervals_.push_back({interval.start_ms, interval.end_ms, preceding_ms});
    } else {
      intervals_.back().end_ms = std::max(intervals_.back().end_ms, interval.end_ms);
    }
  }
}

double GcIntervals::sum_duration_before(double time_ms) const {
  const auto next = std::ranges::upper_bound(intervals_, time_ms, {}, &Interval::start_ms);
  if (next == intervals_.begin()) return 0;
  const Interval& last = *std::prev(next);
  return last.preceding_ms + std::min(time_ms, last.end_ms) - last.start_ms;
}

double GcIntervals::compute_overlap_ms(const SlowRequest& request) const {
  return std::max(sum_duration_before(request.get_end_ms()) - sum_duration_before(request.start_ms), 0.0);
}

void TailOverlap::add_run(const GcLog& log, std::span<const SlowRequest> requests) {
  if (requests.empty()) return;
  const GcIntervals waits(log, false);
  const GcIntervals all_gc_intervals(log, true);
  for (const SlowRequest& request : requests) {
    const double overlap_ms = waits.compute_overlap_ms(request);
    *this += {1, overlap_ms > 0 ? 1U : 0U, request.latency_ms, overlap_ms,
              all_gc_intervals.compute_overlap_ms(request) - overlap_ms};
  }
}

TailOverlap& TailOverlap::operator+=(const TailOverlap& other) {
  request_count += other.request_count;
  overlapping_request_count += other.overlapping_request_count;
  latency_ms += other.latency_ms;
  wait_ms += other.wait_ms;
  concurrent_ms += other.concurrent_ms;
  return *this;
}

}  // namespace tessera::lab
