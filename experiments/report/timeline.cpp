#include "experiments/report/timeline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "experiments/report/event_sections.h"
#include "experiments/report/gc_overlap.h"
#include "experiments/report/pause_sections.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kRegionMapBytesPerEvent = 100;

using EventSpan = std::span<const PauseEvent>;

// The ascending indices of at most `limit` items: the longest overall, and the longest of each interval.
template <class Items, class Projection>
std::vector<std::size_t> select_items(const Items& items, Projection duration_member, std::size_t limit,
                                      RunTimeline& run) {
  std::vector<std::size_t> indices(items.size());
  std::ranges::iota(indices, 0);
  if (items.size() <= limit) return indices;
  std::vector<double> durations;
  durations.reserve(items.size());
  for (const auto& item : items) durations.push_back(item.*duration_member);
  const std::size_t longest_count = std::max(limit / 5, kLongestEventCount);
  std::ranges::nth_element(indices, indices.begin() + static_cast<std::ptrdiff_t>(longest_count), std::greater(),
                           [&](std::size_t index) { return durations[index]; });
  indices.resize(longest_count);
  indices.append_range(downsample_by_maximum(durations, limit - longest_count));
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  run.omitted_event_count += items.size() - indices.size();
  return indices;
}

// The event records of `pause`, of which there are several if its safepoint has several collections. The text log
// rounds times to a millisecond, so the duration decides between adjacent records.
EventSpan find_pause_events(EventSpan events, const Pause& pause) {
  constexpr double kStartToleranceMs = 2.5;
  constexpr double kMaxGapMs = 1e-4;
  double min_error_ms = 0.05 * pause.duration_ms + 0.05;
  EventSpan match;
  for (auto first = std::ranges::lower_bound(events, pause.start_ms - kStartToleranceMs, {},
                                             [](const PauseEvent& event) { return event.pause.start_ms; });
       first != events.end() && first->pause.start_ms <= pause.start_ms + kStartToleranceMs; ++first) {
    for (auto last = first; last != events.end(); ++last) {
      if (last != first && last->pause.start_ms > last[-1].pause.get_end_ms() + kMaxGapMs) break;
      const double error_ms = std::abs(last->pause.get_end_ms() - first->pause.start_ms - pause.duration_ms) +
                              std::abs(first->pause.start_ms - pause.start_ms) / 1e3;
      if (error_ms >= min_error_ms) continue;
      min_error_ms = error_ms;
      match = {first, last + 1};
    }
  }
  return match;
}

void add_pauses(RunTimeline& run, const GcLog& log, std::size_t limit) {
  for (const std::size_t index : select_items(log.pauses, &Pause::duration_ms, limit, run)) {
    const Pause& pause = log.pauses[index];
    TimelineEvent& event = run.events.emplace_back(
        TimelineEvent{EventCategory::kPause, run.has_times ? pause.start_ms : static_cast<double>(index + 1),
                      pause.duration_ms, std::string(get_kind_name(pause.kind)) + " pause", log.get_cause(pause),
                      pause.heap, pause.safepoint_ms, pause.cpu_ms});
    if (pause.evacuation_failed) event.cause += ", with an evacuation failure";
    for (const PausePhase& phase : log.get_phases(pause))
      event.phases_ms.emplace_back(log.phase_names[phase.name], phase.duration_ms);
  }
}

// Adds the phases, predictions and region maps of `log` to run.events, which contains only pauses.
void add_event_log_details(RunTimeline& run, const EventLog& log, std::size_t max_map_bytes) {
  std::map<const PauseEvent*, TimelineEvent*> pauses_by_record;
  std::multimap<double, const PauseEvent*, std::greater<>> records_by_duration;
  for (TimelineEvent& event : run.events) {
    const EventSpan records =
        find_pause_events(log.events, {.start_ms = event.start_ms, .duration_ms = event.duration_ms, .heap = {}});
    if (records.empty()) continue;
    event.phases_ms.clear();
    for (const PauseEvent& record : records) event.phases_ms.append_range(record.phases_ms);
    event.safepoint_ms = records.front().pause.safepoint_ms;
    event.predicted_ms = records.front().predicted_ms;
    const auto mapped = std::ranges::find_if(records, [](auto& record) { return record.before && record.after; });
    if (mapped == records.end()) continue;
    pauses_by_record[&*mapped] = &event;
    records_by_duration.emplace(event.duration_ms, &*mapped);
  }
  // The records are in one array, so the set is chronological.
  std::set<const PauseEvent*> mapped_records(std::from_range, select_mapped_events(log, max_map_bytes));
  mapped_records.insert_range(records_by_duration | std::views::values | std::views::take(kLongestEventCount));
  run.region_map = build_region_map(log, {mapped_records.begin(), mapped_records.end()});
  int frame_index = 0;
  for (const PauseEvent* record : mapped_records) {
    if (pauses_by_record.contains(record)) pauses_by_record[record]->frame_index = frame_index;
    frame_index += 2;
  }
}

void add_stalls(RunTimeline& run, const GcLog& log, std::size_t limit) {
  constexpr std::array kNames = {"allocation stall", "relocation stall", "pacing in a cycle", "safepoint stall"};
  constexpr std::array kCauses = {"a thread waited for the collector to free memory",
                                  "a thread waited for an object's relocation",
                                  "the total delay of allocating threads, at unlogged times before this point",
                                  "the part of a GC safepoint outside its pause"};
  for (const std::size_t index : select_items(log.stalls, &Stall::duration_ms, limit, run)) {
    const Stall& stall = log.stalls[index];
    const bool is_pacing = stall.kind == StallKind::kPacing;
    run.events.push_back(
        {.category = is_pacing ? EventCategory::kPacing : EventCategory::kStall,
         .start_ms = stall.end_ms - (is_pacing ? 0 : stall.duration_ms),
         .duration_ms = stall.duration_ms,
         .name = kNames[std::to_underlying(stall.kind)],
         .cause = is_logged(stall.safepoint_ms) ? log.causes[stall.operation] : kCauses[std::to_underlying(stall.kind)],
         .safepoint_ms = stall.safepoint_ms});
  }
}

void add_requests(RunTimeline& run, const GcLog& log, std::span<const SlowRequest> requests, std::size_t limit) {
  if (requests.empty()) return;
  const GcIntervals waits(log, false);
  for (const std::size_t index : select_items(requests, &SlowRequest::latency_ms, limit, run)) {
    run.events.push_back(
        {.category = EventCategory::kRequest,
         .start_ms = requests[index].start_ms,
         .duration_ms = requests[index].latency_ms,
         .name = "slow request",
         .gc_overlap_ms = log.omits_pauses() ? kNotLogged : waits.compute_overlap_ms(requests[index])});
  }
}

void add_concurrent_phases(RunTimeline& run, const GcLog& log, std::size_t limit) {
  for (const std::size_t index : select_items(log.concurrent_phases, &ConcurrentPhase::duration_ms, limit, run)) {
    const ConcurrentPhase& phase = log.concurrent_phases[index];
    run.events.push_back(
        {EventCategory::kConcurrent, phase.end_ms - phase.duration_ms, phase.duration_ms, log.phase_names[phase.name]});
  }
}

// One pause delays many requests, and one shortage of memory stalls many threads: the longest represents them all.
void list_longest_events(RunTimeline& run) {
  std::vector<std::size_t> indices(run.events.size());
  std::ranges::iota(indices, 0);
  std::ranges::stable_sort(indices, std::greater(), [&](std::size_t index) { return run.events[index].duration_ms; });
  std::size_t request_count = 0;
  for (const std::size_t index : indices) {
    if (run.longest_events.size() == kLongestEventCount) break;
    const TimelineEvent& event = run.events[index];
    if (event.category == EventCategory::kConcurrent || event.category == EventCategory::kPacing) continue;
    const auto overlaps_event = [&](std::size_t listed_index) {
      const TimelineEvent& listed = run.events[listed_index];
      return listed.name == event.name && listed.start_ms < event.start_ms + event.duration_ms &&
             event.start_ms < listed.start_ms + listed.duration_ms;
    };
    if (event.category != EventCategory::kPause && std::ranges::any_of(run.longest_events, overlaps_event)) continue;
    if (event.category == EventCategory::kRequest && ++request_count > kLongestEventCount / 2) continue;
    run.longest_events.push_back(index);
  }
}

}  // namespace

RunTimeline build_run_timeline(std::string name, const GcLog& log, const EventLog* event_log,
                               std::span<const SlowRequest> slow_requests, std::size_t event_limit) {
  event_limit = std::max(event_limit, 2 * kLongestEventCount);
  RunTimeline run = {std::move(name)};
  run.has_times = log.has_times() && std::ranges::all_of(log.pauses, is_logged, &Pause::start_ms);
  run.begin_ms = run.has_times ? log.begin_ms : 0;
  run.end_ms = run.has_times ? log.end_ms : static_cast<double>(log.pauses.size() + 1);
  add_pauses(run, log, event_limit);
  if (run.has_times) {
    if (event_log != nullptr) add_event_log_details(run, *event_log, kRegionMapBytesPerEvent * event_limit);
    add_stalls(run, log, event_limit);
    add_requests(run, log, slow_requests, event_limit);
    add_concurrent_phases(run, log, event_limit);
    std::erase_if(run.events, [](const TimelineEvent& event) { return !is_logged(event.start_ms); });
    run.heap_samples = select_heap_samples(log, event_limit, true);
  } else {
    for (const TimelineEvent& event : run.events) {
      if (is_logged(event.heap.after_mb)) run.heap_samples.push_back({event.start_ms, event.heap});
    }
  }
  list_longest_events(run);
  return run;
}

std::vector<std::pair<std::size_t, std::size_t>> find_longest_events(const Timeline& timeline) {
  std::multimap<double, std::pair<std::size_t, std::size_t>, std::greater<>> events_by_duration;
  for (std::size_t run_index = 0; run_index < timeline.runs.size(); ++run_index) {
    const RunTimeline& run = timeline.runs[run_index];
    for (const std::size_t index : run.longest_events)
      events_by_duration.emplace(run.events[index].duration_ms, std::pair(run_index, index));
  }
  std::vector<std::pair<std::size_t, std::size_t>> longest_events;
  std::size_t request_count = 0;
  for (const auto& [run_index, index] : events_by_duration | std::views::values) {
    if (longest_events.size() == kLongestEventCount) break;
    const bool is_request = timeline.runs[run_index].events[index].category == EventCategory::kRequest;
    if (!is_request || ++request_count <= kLongestEventCount / 2) longest_events.emplace_back(run_index, index);
  }
  return longest_events;
}

}  // namespace tessera::lab
