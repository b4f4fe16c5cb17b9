// Searches for the VM, collector and flags that optimize one metric under constraints on others, in four stages:
//  1. Exploration runs each candidate once: each VM and collector untuned, random ones, then mostly neighbors of the
//     best.
//  2. Racing reruns the best candidates and drops the worse half each round, but never the last feasible one.
//  3. Validation compares the finalists with the baseline on new runs. Only these decide the verdict, because the best
//     of many noisy trials has a selection bias.
//  4. Ablation reverts each recommended change, to measure its effect.
// The search depends only on the seed and the recorded runs and times, so a resumed search repeats no run.
#pragma once

#include "experiments/plan/planner.h"
#include "experiments/run/results_directory.h"

namespace tessera::lab {

void tune_flags(Plan& plan, const Planner& planner, const ResultsDirectory& directory);

}  // namespace tessera::lab
