#include "experiments/report/pause_sections.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <set>

#include "experiments/stats/utilization.h"
#include "experiments/support/parallel.h"

namespace tessera::lab {
namespace {

using Profiles = std::vector<const PauseProfile*>;

constexpr std::size_t kMaxCauses = 12;

bool all_have_times(const Profiles& profiles) {
  return std::all_of(profiles.begin(), profiles.end(), [](auto* profile) { return profile->log.has_times(); });
}

// A goal of 30 times the longest pause or more is omitted, because it would compress the y axis.
void add_goals(Chart& chart, const Profiles& profiles) {
  std::set<double> goals;
  double max_pause_ms = 0;
  for (const PauseProfile* profile : profiles) {
    if (profile->goal_ms) goals.insert(*profile->goal_ms);
    max_pause_ms = std::max(max_pause_ms, profile->max_pause_ms);
  }
  std::erase_if(goals, [&](double goal) { return goal >= 30 * max_pause_ms; });
  for (const double goal : goals) {
    const std::string name = std::format("goal{} {:n} ms", goals.size() > 1 ? "s" : "", goals);
    chart.series.push_back({goal == *goals.begin() ? name : "", SeriesStyle::kReferenceLine, -1, {{0, goal}}});
  }
}

Chart build_percentile_chart(const std::string& subject, const Profiles& profiles) {
  Chart chart = {subject + ": pause percentiles",
                 "All runs together. Each curve ends at its longest pause, where its pauses run out.",
                 {"Percentile", Scale::kLogarithmic},
                 {"Pause (ms)", Scale::kLogarithmic}};
  chart.x.ticks = {{10 / 9.0, "10"}, {2, "50"},      {10, "90"},      {100, "99"},
                   {1e3, "99.9"},    {1e4, "99.99"}, {1e5, "99.999"}, {1e6, "99.9999"}};
  for (const PauseProfile* profile : profiles) {
    Series& series = chart.series.emplace_back(Series{profile->name, SeriesStyle::kLine, profile->color});
    const std::size_t count = profile->durations.size();
    // The shortest 10% are omitted, because they would only extend the y axis.
    for (std::size_t rank_from_longest = count - count / 10; rank_from_longest > 0;
         rank_from_longest -= rank_from_longest / 6 + 1) {
      const double duration = profile->durations[count - rank_from_longest];
      series.points.push_back(
          {static_cast<double>(count) / rank_from_longest, duration,
           std::format("{} ms, with {} of {} pauses longer", format_rounded(duration), rank_from_longest - 1, count)});
    }
  }
  add_goals(chart, profiles);
  return chart;
}

Chart build_timeline_chart(const std::string& subject, const Profiles& profiles, std::size_t max_points) {
  const bool has_timestamps = all_have_times(profiles);
  Chart chart = {subject + ": pause timeline",
                 profiles[0]->logs > 1 ? "For each setting, the run with the longest pause." : "",
                 {has_timestamps ? "Time (s)" : "Pause number"},
                 {"Pause (ms)", Scale::kLogarithmic}};
  bool is_downsampled = false;
  for (const PauseProfile* profile : profiles) {
    const GcLog& log = profile->log;
    Series& series = chart.series.emplace_back(Series{profile->name, SeriesStyle::kScatter, profile->color});
    std::vector<double> durations;
    durations.reserve(log.pauses.size());
    for (const Pause& pause : log.pauses) durations.push_back(pause.duration_ms);
    is_downsampled = is_downsampled || durations.size() > max_points;
    for (const std::size_t index : downsample_by_maximum(durations, max_points)) {
      const Pause& pause = log.pauses[index];
      const double x = has_timestamps ? (pause.start_ms - log.begin_ms) / 1e3 : static_cast<double>(index + 1);
      series.points.push_back(
          {x, pause.duration_ms,
           std::format("{:.3f} ms, {} ({:.40})", pause.duration_ms, get_kind_name(pause.kind), log.get_cause(pause))});
    }
  }
  if (is_downsampled) chart.caption += " Dense pauses are downsampled to the longest of each interval.";
  add_goals(chart, profiles);
  return chart;
}

Chart build_utilization_chart(const std::string& subject, const Profiles& profiles) {
  Chart chart = {subject + ": minimum mutator utilization",
                 "The minimum share of any window without a pause or stall. Higher and further left is better.",
                 {"Window (ms)", Scale::kLogarithmic},
                 {"Utilization (%)"}};
  for (const PauseProfile* profile : profiles) {
    const GcLog& log = profile->log;
    if (!log.has_times()) continue;
    Series& series = chart.series.emplace_back(Series{profile->name, SeriesStyle::kLine, profile->color});
    const WaitTimeline timeline(log, WaitTimeline::Scope::kPausesAndStalls);
    constexpr double kStepsPerDecade = 8;
    for (int step = 0; step < 9 * kStepsPerDecade; ++step) {
      const double window_ms = std::min(std::pow(10, step / kStepsPerDecade), log.end_ms - log.begin_ms);
      series.points.push_back({window_ms});
      if (window_ms == log.end_ms - log.begin_ms) break;
    }
    run_in_parallel(series.points.size(), [&](std::size_t index) {
      Point& point = series.points[index];
      point.y = 100 * timeline.compute_minimum_utilization(point.x);
      point.tooltip = std::format("{:.0f}% of the worst {} ms", point.y, format_rounded(point.x));
    });
  }
  return chart;
}

Chart build_occupancy_chart(const std::string& subject, const Profiles& profiles, std::size_t max_points) {
  const bool has_timestamps = all_have_times(profiles);
  Chart chart = {subject + ": heap occupancy",
                 "In use after each collection. The minima show the live data.",
                 {has_timestamps ? "Time (s)" : "Collection number"},
                 {"Heap in use (MB)"}};
  for (const PauseProfile* profile : profiles) {
    const GcLog& log = profile->log;
    Series& series = chart.series.emplace_back(Series{profile->name, SeriesStyle::kLine, profile->color});
    for (const auto& [end_ms, heap] : select_heap_samples(log, max_points, has_timestamps)) {
      const double x = has_timestamps ? (end_ms - log.begin_ms) / 1e3 : end_ms;
      series.points.push_back(
          {x, heap.after_mb, std::format("from {:.0f} to {:.0f} MB", heap.before_mb, heap.after_mb)});
    }
  }
  return chart;
}

Table build_breakdown_table(const std::string& group_name, PauseProfile::Groups PauseProfile::* groups,
                            const Profiles& profiles) {
  Table table = {"Pauses by " + to_lower(group_name), {"", group_name, "Pauses", "Total (ms)"}, 2};
  const std::vector<MetricInfo> metrics = {find_metric("p50"), find_metric("p90"), find_metric("p99"),
                                           find_metric("p99.9"), find_metric("max")};
  for (const MetricInfo& metric : metrics) table.header.push_back(format_column_title(metric));
  for (const PauseProfile* profile : profiles) {
    std::multimap<double, std::string, std::greater<>> by_total;
    for (const auto& [name, durations] : profile->*groups)
      by_total.emplace(std::accumulate(durations.begin(), durations.end(), 0.0), name);
    while (by_total.size() > kMaxCauses) by_total.erase(std::prev(by_total.end()));
    for (const auto& [total_ms, name] : by_total) {
      const auto& durations = (profile->*groups).at(name);
      Table::Row row = {{name == by_total.begin()->second ? profile->name : ""},
                        {name},
                        {std::to_string(durations.size())},
                        {format_rounded(total_ms)}};
      for (const MetricInfo& metric : metrics) {
        row.push_back({format_metric(
            metric, compute_percentile(durations, metric.percentile > 0 ? metric.percentile : 100), durations.size())});
      }
      table.rows.push_back(std::move(row));
    }
  }
  if (profiles[0]->logs > 1) table.title += ", over all runs";
  return table;
}

}  // namespace

void add_metric_table(Document& document, const Table& table) {
  document.add_block(table);
  const bool has_dagger = std::any_of(table.rows.begin(), table.rows.end(), [](const Table::Row& row) {
    return std::any_of(row.begin(), row.end(), [](const Table::Entry& entry) { return entry.text.ends_with("†"); });
  });
  if (has_dagger) document.add_text(Text::kNote, "† Too few pauses for this percentile: it is merely the longest one.");
}

void PauseProfile::add_log(GcLog&& run_log) {
  double run_max_pause_ms = 0;
  for (const Pause& pause : run_log.pauses) {
    durations.push_back(pause.duration_ms);
    by_kind[std::string(get_kind_name(pause.kind))].push_back(pause.duration_ms);
    by_cause[run_log.get_cause(pause)].push_back(pause.duration_ms);
    run_max_pause_ms = std::max(run_max_pause_ms, pause.duration_ms);
  }
  if (++logs > 1 && run_max_pause_ms <= max_pause_ms) return;
  max_pause_ms = run_max_pause_ms;
  log = std::move(run_log);
}

void PauseProfile::sort_durations() {
  std::sort(durations.begin(), durations.end());
  for (Groups* groups : {&by_kind, &by_cause}) {
    for (auto& [name, group] : *groups) std::sort(group.begin(), group.end());
  }
}

std::string format_metric(const MetricInfo& metric, double value, double pauses) {
  const bool is_undersampled = metric.percentile > 0 && pauses < get_min_sample_size(metric.percentile);
  return (metric.unit.empty() && value == std::floor(value) ? std::format("{:.0f}", value) : format_rounded(value)) +
         (is_undersampled ? "†" : "");
}

std::string format_column_title(const MetricInfo& metric) {
  return metric.unit.empty() ? metric.heading : std::format("{} ({})", metric.heading, metric.unit);
}

std::vector<std::size_t> downsample_by_maximum(const std::vector<double>& values, std::size_t limit) {
  std::vector<std::size_t> indices;
  const std::size_t bucket_count = std::min(limit, values.size());
  for (std::size_t i = 0; i < bucket_count; ++i) {
    const auto first = values.begin() + values.size() * i / bucket_count;
    const auto last = values.begin() + values.size() * (i + 1) / bucket_count;
    indices.push_back(std::max_element(first, last) - values.begin());
  }
  return indices;
}

std::vector<ConcurrentCycle> select_heap_samples(const GcLog& log, std::size_t limit, bool has_timestamps) {
  std::vector<ConcurrentCycle> samples = log.cycles;
  for (const Pause& pause : log.pauses) {
    const bool is_collection =
        pause.kind == PauseKind::kYoung || pause.kind == PauseKind::kMixed || pause.kind == PauseKind::kFull;
    if (log.cycles.empty() && is_collection && is_logged(pause.heap.after_mb))
      samples.push_back({pause.get_end_ms(), pause.heap});
  }
  std::vector<double> used;
  std::vector<double> negated;
  used.reserve(samples.size());
  negated.reserve(samples.size());
  for (const ConcurrentCycle& sample : samples) negated.push_back(-used.emplace_back(sample.heap.after_mb));
  std::set<std::size_t> indices;
  for (const auto* values : {&used, &negated}) indices.insert_range(downsample_by_maximum(*values, limit / 2));
  std::vector<ConcurrentCycle> selected;
  for (const std::size_t index : indices) {
    const double end_ms = has_timestamps ? samples[index].end_ms : static_cast<double>(index + 1);
    if (is_logged(end_ms)) selected.push_back({end_ms, samples[index].heap});
  }
  return selected;
}

void add_timeline(Document& document, Timeline timeline) {
  if (std::ranges::all_of(timeline.runs, [](const RunTimeline& run) { return run.events.empty(); })) return;
  document.add_text(Text::kSubsection, "Timeline and longest events");
  document.add_block(std::move(timeline));
}

void add_pause_sections(Document& document, const std::string& subject, const Profiles& profiles,
                        std::size_t max_points) {
  if (std::all_of(profiles.begin(), profiles.end(), [](auto* profile) { return profile->durations.empty(); })) {
    return document.add_text(Text::kNote, "There are no pauses to draw.");
  }
  document.add_text(Text::kSubsection, "Pause statistics");
  max_points = std::clamp<std::size_t>(max_points / profiles.size(), 20, 800);
  for (Chart chart :
       {build_percentile_chart(subject, profiles), build_timeline_chart(subject, profiles, max_points),
        build_utilization_chart(subject, profiles), build_occupancy_chart(subject, profiles, max_points)}) {
    if (std::any_of(chart.series.begin(), chart.series.end(),
                    [](const Series& series) { return !series.points.empty(); })) {
      document.add_block(std::move(chart));
    } else {
      document.add_text(Text::kNote, chart.title + " cannot be drawn, since the log lacks the times or sizes for it.");
    }
  }
  document.add_block(build_breakdown_table("Kind", &PauseProfile::by_kind, profiles));
  document.add_block(build_breakdown_table("Cause", &PauseProfile::by_cause, profiles));
}

}  // namespace tessera::lab
