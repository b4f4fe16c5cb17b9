// The data of the interactive timeline: each run's pauses, stalls, slow requests, concurrent phases and heap occupancy.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "experiments/logs/event_log.h"
#include "experiments/stats/requests.h"

namespace tessera::lab {

// The limits of one report. The event limit applies to each category.
constexpr std::size_t kMaxTimelineEvents = 50'000;
constexpr std::size_t kMaxTimelineRuns = 1000;
constexpr std::size_t kLongestEventCount = 10;

// Region snapshots over time.
struct RegionMap {
  struct Frame {
    double time_ms = 0;
    std::string caption;
    RegionSnapshot snapshot;
    std::vector<std::size_t> collection_set;  // the indices of a mixed collection's old regions
  };

  std::size_t region_count = 0;
  std::vector<Frame> frames = {};  // chronological pairs: before and after a pause
};

enum class EventCategory : std::uint8_t { kPause, kStall, kPacing, kRequest, kConcurrent };

struct TimelineEvent {
  EventCategory category = EventCategory::kPause;
  double start_ms = 0;  // the 1-based pause number if the run has no times
  double duration_ms = 0;
  std::string name;
  std::string cause = {};
  HeapChange heap = {};
  double safepoint_ms = kNotLogged;  // time to safepoint
  double cpu_ms = kNotLogged;
  double predicted_ms = kNotLogged;
  double gc_overlap_ms = kNotLogged;  // the part of a request that overlaps a GC pause or stall
  int frame_index = -1;               // of the region map before this pause, if it has one
  std::vector<std::pair<std::string, double>> phases_ms = {};
};

struct RunTimeline {
  std::string name;
  bool has_times = true;
  double begin_ms = 0;
  double end_ms = 0;
  std::size_t omitted_event_count = 0;  // by downsampling
  std::vector<TimelineEvent> events = {};
  // Indices into events, longest first. Of overlapping requests or stalls, only the longest is listed.
  std::vector<std::size_t> longest_events = {};
  std::vector<ConcurrentCycle> heap_samples = {};
  RegionMap region_map = {};
};

struct Timeline {
  std::string title;
  std::vector<RunTimeline> runs = {};
};

// Keeps about `event_limit` events of each category: the longest overall, and the longest of each interval.
// `event_log` is of the same run, or null.
RunTimeline build_run_timeline(std::string name, const GcLog& log, const EventLog* event_log,
                               std::span<const SlowRequest> slow_requests, std::size_t event_limit);

// The kLongestEventCount longest events of all runs, as pairs of a run index and an event index.
std::vector<std::pair<std::size_t, std::size_t>> find_longest_events(const Timeline& timeline);

}  // namespace tessera::lab
