// Executes a plan's unfinished runs, locally or on a cluster.
#pragma once

#include "experiments/run/results_directory.h"

namespace tessera::lab {

// Every repetition of every cell that is not a trial.
std::vector<RunId> list_measured_runs(const Plan& plan);

// Throws if a workload has successful runs, but none with the objective and the constrained metrics.
void check_finished_runs(const Plan& plan, const ResultsDirectory& directory);

// Returns when all of these runs are finished. Saves the plan before it starts any.
void execute_runs(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs);

// Executes `runs` in order on this machine. Throws if a VM or program is rebuilt meanwhile, or if the first
// successful run of a workload lacks the objective or a constrained metric.
void execute_locally(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs);

// Prints the progress line for a finished run.
void print_progress(const Cell& cell, std::size_t repetition, const RunResult& result, std::size_t finished_count,
                    std::size_t total_count);

}  // namespace tessera::lab
