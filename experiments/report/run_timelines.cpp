#include "experiments/report/run_timelines.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <span>
#include <vector>

#include "experiments/report/gc_overlap.h"
#include "experiments/support/parallel.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxTimelineEventLogs = 32;

struct CellRun {
  const CellResult* result;
  const Measurement* run;
  bool has_timeline = true;
  RunTimeline timeline = {};
  TailOverlap overlap = {};
};

GcLog read_cell_log(const Results& results, const CellResult& result, const Measurement& run) {
  return read_run_log(results.plan, results.directory.get_run_directory(*result.cell, run.repetition), run.result);
}

// In rank order. Beyond `timeline_limit`, only the runs with the longest pauses have a timeline.
std::vector<CellRun> list_successful_runs(const Results& results, const std::string& workload,
                                          std::size_t timeline_limit) {
  std::vector<CellRun> runs;
  std::multimap<double, std::size_t, std::greater<>> indices_by_max_pause;
  for (const CellResult* result : results.get_ranked_cells(workload)) {
    for (const Measurement& run : result->runs) {
      if (!run.result.is_success()) continue;
      indices_by_max_pause.emplace(run.metrics.contains("max_ms") ? run.metrics.at("max_ms") : 0, runs.size());
      runs.push_back({result, &run});
    }
  }
  for (const auto& entry : indices_by_max_pause | std::views::drop(timeline_limit))
    runs[entry.second].has_timeline = false;
  return runs;
}

void add_overlap_table(Document& document, const std::vector<CellRun>& runs) {
  Table table = {.header = {"Setting", "Tail latency in GC pauses and stalls (%)", "Tail latency outside them (%)",
                            "Of which in concurrent phases (% of tail latency)", "Slow requests",
                            "Slow requests that overlap a pause or stall (%)"}};
  for (const auto cell_runs :
       runs | std::views::chunk_by([](const CellRun& a, const CellRun& b) { return a.result == b.result; })) {
    TailOverlap total;
    for (const CellRun& run : cell_runs) total += run.overlap;
    if (total.latency_ms <= 0 || table.rows.size() == kMaxTimelineRuns) continue;
    const auto format_percent = [](double part, double whole) {
      return std::format("{:.1f}", std::clamp(100 * part / whole, 0.0, 100.0));
    };
    table.rows.push_back({{cell_runs.front().result->cell->setting},
                          {format_percent(total.wait_ms, total.latency_ms)},
                          {format_percent(total.latency_ms - total.wait_ms, total.latency_ms)},
                          {format_percent(total.concurrent_ms, total.latency_ms)},
                          {std::to_string(total.request_count)},
                          {format_percent(total.overlapping_request_count, total.request_count)}});
  }
  if (table.rows.empty() && std::ranges::none_of(runs, [](auto& run) { return run.run->requests.has_value(); })) return;
  document.add_text(Text::kSubsection, "Tail latency and GC");
  if (table.rows.empty()) {
    return document.add_text(Text::kNote,
                             "The share of tail latency that overlaps GC is unknown: it needs the start time of each "
                             "slow request, which these runs do not record, and a GC log with pause times.");
  }
  document.add_block(std::move(table));
  document.add_text(Text::kNote,
                    "Tail latency is the total latency of the slow requests of all runs. The time that a request "
                    "spends in the queue after a pause has ended counts as outside it.");
}

}  // namespace

EventLogsByCell read_event_logs(const Results& results, const std::string& workload) {
  std::vector<const CellResult*> cells = results.get_ranked_cells(workload);
  std::ranges::stable_partition(cells, [](const CellResult* result) { return result->cell->collector == "g1"; });
  const std::size_t limit =
      std::clamp<std::size_t>(kMaxTimelineEventLogs / results.plan.workloads.size(), 1, kMaxSeries);
  EventLogsByCell logs;
  for (const CellResult* result : cells) {
    if (logs.size() == limit || result->runs.empty() || !result->runs[0].result.is_success()) continue;
    const fs::path path =
        results.directory.get_run_directory(*result->cell, result->runs[0].repetition) / "events.jsonl";
    if (!fs::exists(path)) continue;
    const GcLog window = read_cell_log(results, *result, result->runs[0]);
    std::erase_if((logs[result] = read_event_log(path)).events, [&](const PauseEvent& event) {
      return event.pause.start_ms < window.begin_ms || event.pause.start_ms > window.end_ms;
    });
  }
  return logs;
}

void add_run_timelines(Document& document, const Results& results, const std::string& workload,
                       const EventLogsByCell& event_logs) {
  const std::size_t workload_count = results.plan.workloads.size();
  const std::size_t timeline_limit = std::max<std::size_t>(kMaxTimelineRuns / workload_count, 20);
  std::vector<CellRun> runs = list_successful_runs(results, workload, timeline_limit);
  if (runs.empty()) return;
  const std::size_t event_limit = kMaxTimelineEvents / workload_count / std::min(runs.size(), timeline_limit);
  run_in_parallel(runs.size(), [&](std::size_t index) {
    auto& [result, run, has_timeline, timeline, overlap] = runs[index];
    std::span<const SlowRequest> requests;
    if (run->requests) requests = run->requests->slow_requests;
    if (!has_timeline && requests.empty()) return;
    const GcLog log = read_cell_log(results, *result, *run);
    if (!log.omits_pauses() && std::ranges::all_of(log.pauses, is_logged, &Pause::start_ms))
      overlap.add_run(log, requests);
    if (!has_timeline) return;
    const bool has_event_log = run == &result->runs.front() && event_logs.contains(result);
    timeline = build_run_timeline(std::format("{}, run {}", result->cell->setting, run->repetition), log,
                                  has_event_log ? &event_logs.at(result) : nullptr, requests, event_limit);
  });
  add_overlap_table(document, runs);
  Timeline timeline = {workload + ": timeline"};
  for (CellRun& run : runs) {
    if (run.has_timeline) timeline.runs.push_back(std::move(run.timeline));
  }
  add_timeline(document, std::move(timeline));
}

}  // namespace tessera::lab
