// The metrics of one run, by key. A metric that could not be measured is absent, never zero.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiments/logs/gc_log.h"

namespace tessera::lab {

using MetricValues = std::map<std::string, double>;

struct MetricInfo {
  std::string key;      // in CSV and JSON, such as p99_ms
  std::string name;     // on the command line, such as p99
  std::string label;    // in a sentence
  std::string heading;  // of a column or an axis
  std::string unit;
  bool higher_is_better = false;
  double percentile = 0;  // 0 unless the metric is a pause percentile
};

// The built-in metrics, in column order.
const std::vector<MetricInfo>& get_builtin_metrics();
// Finds a built-in metric by key or name, or a custom metric. Throws with the valid names.
MetricInfo find_metric(const std::string& name, const StringList& custom_metrics = {});

// The nearest-rank percentile of `sorted`, which is not empty.
double compute_percentile(std::span<const double> sorted, double percent);
// Below this sample size, the percentile equals the maximum.
double get_min_sample_size(double percent);
std::vector<double> get_sorted_durations(const GcLog& log);

// Heap growth between pauses in MB/s, for each of log.jvms and, as the last element, for all of them. It is unknown for
// a concurrent collector, which frees memory between pauses.
std::vector<std::optional<double>> compute_allocation_rates(const GcLog& log);

MetricValues compute_metrics(const GcLog& log, std::optional<double> goal_ms);

}  // namespace tessera::lab
