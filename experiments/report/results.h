// A results directory loaded into memory, with comparisons between its settings.
#pragma once

#include "experiments/report/pause_sections.h"
#include "experiments/run/measurements.h"

namespace tessera::lab {

struct CellResult {
  const Cell* cell = nullptr;
  std::vector<Measurement> runs;
  PauseProfile pauses;
  std::map<std::size_t, std::vector<Finding>> findings_by_repetition;

  Sample get_sample(const std::string& key) const { return collect_sample(runs, key); }
  std::optional<Estimate> estimate_metric(const std::string& key) const;
  std::size_t count_successful_runs() const { return get_sample("wall_ms").size(); }
};

// Whether a run makes the exit status non-zero. Timeouts and out-of-memory errors are expected in search trials.
bool counts_as_failure(const Cell& cell, const Measurement& run);

class Results {
 public:
  explicit Results(const ResultsDirectory& results_directory);
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  // Both exclude trials. get_ranked_cells returns the best cell first.
  const CellResult* find_cell(const std::string& workload, const std::string& setting) const;
  std::vector<const CellResult*> get_ranked_cells(const std::string& workload) const;

  // The ratio on `workload`, or the geometric mean over all workloads. Empty if either setting lacks the metric.
  std::optional<Estimate> compute_ratio(const std::string& setting, const std::string& other, const std::string& key,
                                        const std::string& workload = "") const;
  // "better", "worse" or "no clear difference" in the objective, or the reason why there is no verdict.
  std::string format_verdict(const std::optional<Estimate>& ratio) const;
  // The cell's wall or CPU time divided by the minimum mutator time of any setting of the same VM.
  std::optional<double> compute_lower_bound_overhead(const CellResult& result, bool is_cpu_time) const;

  // The built-in and custom metrics that at least one run has.
  std::vector<MetricInfo> list_available_metrics() const;
  // CPU time per request if every successful run of `workload`, or of all workloads, has it. Otherwise CPU time.
  MetricInfo get_cpu_metric(const std::string& workload = "") const;
  // The metric that is traded off against the objective.
  MetricInfo get_cost_metric() const;
  std::size_t count_failures() const;

  const ResultsDirectory& directory;
  const Plan plan;
  const MetricInfo objective;
  const bool maximize;
  std::string baseline;
  std::vector<CellResult> cells;
  StringList ranking;  // settings, best first; those without successful runs of every workload last

 private:
  void read_cell(std::size_t index);
  double compute_rank_score(const std::vector<const CellResult*>& results) const;

  std::map<std::pair<std::string, std::string>, const CellResult*> cells_by_name_;
  std::map<std::pair<std::string, std::string>, std::array<double, 2>>
      ideal_times_ms_;  // by workload and VM: wall and CPU
};

}  // namespace tessera::lab
