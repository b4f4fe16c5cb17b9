// Runs a plan as Slurm job arrays. One task runs one repetition of one workload's settings, so that they share a node.
// The nodes must see the results directory, the lab, the VMs and the program under the same paths.
#pragma once

#include "experiments/run/results_directory.h"

namespace tessera::lab {

// Returns once no job of a previous, killed lab process can write to the directory.
void cancel_stale_jobs(const ResultsDirectory& directory);
// The runs are interleaved and unfinished.
void execute_on_slurm(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs);

// The entry point of a task on its node. Each element of `runs` is CELL/REPETITION.
void run_slurm_task(const ResultsDirectory& directory, const StringList& runs);

}  // namespace tessera::lab
