#include "experiments/search/candidates.h"

#include <algorithm>
#include <cmath>

#include "experiments/run/executor.h"

namespace tessera::lab {
namespace {

// The geometric mean over the workloads. kEpsilon keeps the ratio defined when a metric is zero.
double compute_mean_ratio(const Candidate& candidate, const Candidate& baseline, const std::string& key) {
  constexpr double kEpsilon = 1e-3;
  double log_sum = 0;
  for (std::size_t i = 0; i < baseline.runs.size(); ++i) {
    log_sum += std::log((compute_mean(collect_sample(candidate.runs[i], key)) + kEpsilon) /
                        (compute_mean(collect_sample(baseline.runs[i], key)) + kEpsilon));
  }
  return std::exp(log_sum / baseline.runs.size());
}

}  // namespace

CandidateRunner::CandidateRunner(Plan& tuned_plan, const Planner& planner, const ResultsDirectory& directory)
    : plan(tuned_plan),
      objective(find_metric(plan.experiment.objective, plan.experiment.get_custom_metric_names())),
      maximize(plan.experiment.maximize.value_or(objective.higher_is_better)),
      planner_(planner),
      directory_(directory) {}

std::optional<Candidate> CandidateRunner::add_candidate(const Setting& setting, TuningStage stage) {
  std::vector<Cell> cells;
  for (const Workload& workload : plan.workloads) {
    ProbedCell probed = planner_.probe_cell(workload, setting);
    if (!probed.startup_error.empty()) return std::nullopt;
    if (stage == TuningStage::kSearch && !signatures_.insert(setting.vm + workload.name + probed.signature).second)
      return std::nullopt;
    Cell& cell = cells.emplace_back(std::move(probed.cell));
    cell.runs = 0;
    if (stage == TuningStage::kValidation) {
      for (const auto& note : probed.notes) plan.add_note(note);
      continue;
    }
    cell.is_trial = true;
    cell.id.insert(0, stage == TuningStage::kSearch ? "trial-" : "ablation-");
    cell.timeout_ms = std::min(cell.timeout_ms, trial_timeout_ms);
  }
  Candidate candidate = {setting, {}, {}};
  for (Cell& cell : cells) {
    candidate.cells.push_back(plan.cells.size());
    plan.cells.push_back(std::move(cell));
  }
  return candidate;
}

void CandidateRunner::set_label(const Candidate& candidate, const std::string& label) {
  for (const std::size_t cell : candidate.cells) plan.cells[cell].setting = label;
}

void CandidateRunner::run_candidates(const std::vector<Candidate*>& candidates, std::size_t run_count) {
  std::vector<RunId> runs;
  for (const Candidate* candidate : candidates) {
    for (const std::size_t cell : candidate->cells) {
      for (std::size_t i = 0; i < run_count; ++i) runs.push_back({cell, ++plan.cells[cell].runs});
    }
  }
  execute_runs(plan, directory_, runs);
  for (const RunId& run : runs) {
    if (const auto result = directory_.load_result(plan.cells[run.cell], run.repetition))
      elapsed_ms += result->elapsed_ms;
  }
  for (Candidate* candidate : candidates) {
    candidate->runs.clear();
    for (const std::size_t cell : candidate->cells)
      candidate->runs.push_back(measure_cell(plan, directory_, plan.cells[cell]));
  }
}

double CandidateRunner::compute_log_ratio(const Candidate& candidate, const Candidate& baseline) const {
  return std::log(compute_mean_ratio(candidate, baseline, objective.key)) * (maximize ? -1 : 1);
}

std::vector<SamplePair> CandidateRunner::collect_objective_samples(const Candidate& candidate,
                                                                   const Candidate& baseline) const {
  std::vector<SamplePair> pairs;
  pairs.reserve(baseline.runs.size());
  for (std::size_t i = 0; i < baseline.runs.size(); ++i)
    pairs.push_back(
        {collect_sample(candidate.runs[i], objective.key), collect_sample(baseline.runs[i], objective.key)});
  return pairs;
}

double CandidateRunner::compute_violation(const Candidate& candidate, const Candidate& baseline,
                                          const Constraint& constraint) const {
  const std::string key = find_metric(constraint.metric, plan.experiment.get_custom_metric_names()).key;
  double max_violation = -INFINITY;
  for (const auto& runs : candidate.runs) {
    const double value =
        constraint.is_relative ? compute_mean_ratio(candidate, baseline, key) : compute_mean(collect_sample(runs, key));
    if (std::isnan(value)) return INFINITY;
    const double excess = constraint.is_upper_bound ? value - constraint.limit : constraint.limit - value;
    max_violation = std::max(max_violation, excess / (constraint.limit > 0 ? constraint.limit : 1));
  }
  return max_violation;
}

double CandidateRunner::compute_max_violation(const Candidate& candidate, const Candidate& baseline) const {
  double max_violation = -INFINITY;
  for (const Constraint& constraint : plan.experiment.constraints)
    max_violation = std::max(max_violation, compute_violation(candidate, baseline, constraint));
  return max_violation;
}

bool all_runs_succeeded(const Candidate& candidate, const Candidate& baseline) {
  for (std::size_t i = 0; i < candidate.runs.size(); ++i) {
    for (const Measurement& run : candidate.runs[i]) {
      if (!run.result.is_success() || run.checksum != baseline.runs[i][0].checksum) return false;
    }
  }
  return true;
}

}  // namespace tessera::lab
