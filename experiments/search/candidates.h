// Runs the candidates of a tuning search and compares them with one another.
#pragma once

#include <optional>
#include <set>

#include "experiments/plan/planner.h"
#include "experiments/run/measurements.h"

namespace tessera::lab {

struct Candidate {
  Setting setting;
  std::vector<std::size_t> cells;              // one for each workload
  std::vector<std::vector<Measurement>> runs;  // parallel to `cells`
};

enum class TuningStage : std::uint8_t { kSearch, kValidation, kAblation };

class CandidateRunner {
 public:
  CandidateRunner(Plan& tuned_plan, const Planner& planner, const ResultsDirectory& directory);

  // Adds cells for `setting`. Returns nothing if the VM rejects the flags or, in the search, if their final values
  // equal an earlier candidate's. Only the cells of the validation are not trials.
  std::optional<Candidate> add_candidate(const Setting& setting, TuningStage stage);
  void set_label(const Candidate& candidate, const std::string& label);
  // Adds `run_count` runs to each candidate, interleaved.
  void run_candidates(const std::vector<Candidate*>& candidates, std::size_t run_count);

  // The objective's geometric mean ratio over the workloads, as a logarithm that is negative if `candidate` is better.
  double compute_log_ratio(const Candidate& candidate, const Candidate& baseline) const;
  std::vector<SamplePair> collect_objective_samples(const Candidate& candidate, const Candidate& baseline) const;
  // The largest relative violation of `constraint` over the workloads. A negative value is the margin to the limit.
  double compute_violation(const Candidate& candidate, const Candidate& baseline, const Constraint& constraint) const;
  // The maximum over all constraints; -INFINITY if there are none.
  double compute_max_violation(const Candidate& candidate, const Candidate& baseline) const;

  Plan& plan;
  const MetricInfo objective;
  const bool maximize;
  double elapsed_ms = 0;               // of all runs so far
  double trial_timeout_ms = INFINITY;  // for the trials that are added from now on

 private:
  const Planner& planner_;
  const ResultsDirectory& directory_;
  std::set<std::string> signatures_;
};

// Whether every run succeeded with the baseline's checksum.
bool all_runs_succeeded(const Candidate& candidate, const Candidate& baseline);

}  // namespace tessera::lab
