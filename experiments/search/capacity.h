// Converts a --rate that is a share of capacity into requests per second.
#pragma once

#include "experiments/plan/planner.h"
#include "experiments/run/results_directory.h"

namespace tessera::lab {

// Runs each workload back to back under each base setting, and sets Workload::request_rate from the lowest capacity, so
// that all settings get the same load. A workload that has a rate in the directory's stored plan keeps it.
void calibrate_request_rates(Plan& plan, const Planner& planner, const ResultsDirectory& directory);

}  // namespace tessera::lab
