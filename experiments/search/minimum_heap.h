#pragma once

#include "experiments/plan/planner.h"
#include "experiments/run/results_directory.h"

namespace tessera::lab {

// Bisects, to within 5%, the smallest heap in which each workload succeeds under the plan's first setting. Trials are
// stored like other runs, so a resumed search repeats none and returns the same size.
void find_minimum_heaps(Plan& plan, const Planner& planner, const ResultsDirectory& directory);

}  // namespace tessera::lab
