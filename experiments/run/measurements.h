// Computes metrics from finished runs. They are recomputed from the run files each time, so a newer lab can derive new
// metrics from an older results directory.
#pragma once

#include "experiments/run/results_directory.h"
#include "experiments/stats/intervals.h"
#include "experiments/stats/metrics.h"
#include "experiments/stats/requests.h"

namespace tessera::lab {

struct Measurement {
  std::size_t repetition = 0;
  RunResult result;
  MetricValues metrics;                      // for a failed run, only the resource usage
  std::optional<RequestLatencies> requests;  // empty if the run measured no requests
  std::string checksum;
  bool is_calibration = false;      // it measured capacity, with another request count and checksum
  StringList custom_metric_errors;  // one message per custom metric or latency source that is unreadable
};

// The cell's pause goal: the experiment's, or else MaxGCPauseMillis if the collector uses it.
std::optional<double> get_pause_goal(const Plan& plan, const Cell& cell);
// The run's GC log, clipped to the measurement window.
GcLog read_run_log(const Plan& plan, const fs::path& run_directory, const RunResult& result);

// One run of a cell. `visit_log` receives its log if it succeeded.
Measurement measure_run(const Plan& plan, const ResultsDirectory& directory, const Cell& cell, std::size_t repetition,
                        const RunResult& result,
                        const std::function<void(GcLog&& log, std::size_t repetition)>& visit_log = {});
// Why `run` cannot be ranked: it lacks the objective or a constrained metric. Returns "" if it has them all.
std::string explain_missing_metric(const Experiment& experiment, const Measurement& run);

// The finished runs of a cell. `visit_log` receives each successful run's log.
std::vector<Measurement> measure_cell(const Plan& plan, const ResultsDirectory& directory, const Cell& cell,
                                      const std::function<void(GcLog&& log, std::size_t repetition)>& visit_log = {});

// Marks the runs of one workload as failed if their checksum is not the most common. A tie fails all runs.
void check_checksums(const std::vector<Measurement*>& runs);

// The values of the metric `key` in the successful runs.
Sample collect_sample(const std::vector<Measurement>& runs, const std::string& key);

}  // namespace tessera::lab
