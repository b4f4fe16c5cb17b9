// The tables that compare an experiment's settings, and the conclusion drawn from them.
#pragma once

#include "experiments/report/results.h"

namespace tessera::lab {

std::string format_conclusion(const Results& results);

// The primary metrics of one workload's settings, in rank order.
Table build_workload_table(const Results& results, const std::string& workload);
// The metrics that build_workload_table omits, and the lower bounds on GC overhead.
Table build_secondary_metrics_table(const Results& results, const std::string& workload);
// Each setting against the baseline: the objective on each workload, and geometric means.
Table build_ratio_table(const Results& results);
Table build_failures_table(const Results& results);
Table build_trials_table(const Results& results, const std::string& workload);

}  // namespace tessera::lab
