// The last stages of tuning: the verdict on fresh runs, and the effect of each recommended change.
#pragma once

#include "experiments/search/candidates.h"

namespace tessera::lab {

struct SearchOutcome {
  Setting start;
  std::vector<Setting> finalists;  // at most two; empty if no candidate ran successfully
  std::size_t candidate_count = 0;
  std::size_t validation_run_count = 0;
  double run_ms = 0;  // the time for one run of every workload
};

// Sets the plan's TuningResult.
void validate_finalists(CandidateRunner& runner, const SearchOutcome& outcome);

}  // namespace tessera::lab
