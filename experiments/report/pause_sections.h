// The charts and tables of pauses, which reports on experiments and on logs share.
#pragma once

#include <optional>

#include "experiments/report/document.h"
#include "experiments/stats/metrics.h"

namespace tessera::lab {

// The pauses of one log, or of all the runs of one cell.
struct PauseProfile {
  using Groups = std::map<std::string, std::vector<double>>;

  void add_log(GcLog&& run_log);
  // Call after the last add.
  void sort_durations();

  std::string name;
  int color = 0;
  std::optional<double> goal_ms;
  std::vector<double> durations;
  Groups by_kind;
  Groups by_cause;
  GcLog log;  // of the run with the longest pause
  std::size_t logs = 0;
  double max_pause_ms = 0;
};

// The limits on series per chart and on timeline points per report.
constexpr std::size_t kMaxSeries = 8;
constexpr std::size_t kMaxTimelinePoints = 20'000;

// Formats a table entry. A dagger marks a percentile of too few pauses.
std::string format_metric(const MetricInfo& metric, double value, double pauses);
std::string format_column_title(const MetricInfo& metric);
// Adds the table, and a footnote if an entry has a dagger.
void add_metric_table(Document& document, const Table& table);

// Splits `values` into at most `limit` equal buckets, and returns the index of each bucket's maximum.
std::vector<std::size_t> downsample_by_maximum(const std::vector<double>& values, std::size_t limit);

// The heap change of each collection, downsampled to about `limit` by its minimum and maximum occupancy afterwards.
// Unless `has_timestamps`, end_ms is the 1-based number of the collection.
std::vector<ConcurrentCycle> select_heap_samples(const GcLog& log, std::size_t limit, bool has_timestamps);

// Adds the timeline under its heading, unless it has no events.
void add_timeline(Document& document, Timeline timeline);

// Adds the percentile curves, timeline, utilization curves and heap occupancy, then the tables by kind and by cause.
void add_pause_sections(Document& document, const std::string& subject,
                        const std::vector<const PauseProfile*>& profiles, std::size_t max_points);

}  // namespace tessera::lab
