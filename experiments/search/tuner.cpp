#include "experiments/search/tuner.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <deque>
#include <random>
#include <set>

#include "experiments/run/executor.h"
#include "experiments/search/tuning_axes.h"
#include "experiments/search/validation.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kBaselineRunCount = 2;
constexpr std::size_t kMinValidationRuns = 5;
constexpr std::size_t kMaxValidationRuns = 15;
constexpr std::size_t kMaxRaceCandidates = 8;
constexpr std::size_t kRandomCandidates = 6;
constexpr double kValidationFraction = 0.25;  // of the budget
constexpr double kAblationFraction = 0.15;    // of the budget that exceeds the minimum
constexpr double kExplorationFraction = 0.7;  // of the remaining budget
constexpr double kMaxSlowdown = 4;            // a trial's timeout, as a multiple of the baseline's time
constexpr double kMinTimeoutMs = 5e3;
constexpr double kViolationPenalty = 10;  // a 5% violation equals a 65% worse objective

struct Coordinates {
  std::size_t space_index = 0;
  // For each axis of the space, an index into its values. The index values.size() leaves the flag unchanged.
  std::vector<std::size_t> value_indices;

  auto operator<=>(const Coordinates&) const = default;
};

struct Trial {
  Coordinates coordinates;
  Candidate candidate;
  double score = INFINITY;  // lower is better; a feasible baseline scores 0
};

using Trials = std::vector<Trial*>;

class Tuner {
 public:
  Tuner(Plan& plan, const Planner& planner, const ResultsDirectory& directory)
      : experiment_(plan.experiment),
        directory_(directory),
        spaces_(get_tuning_spaces(plan, planner)),
        runner_(plan, planner, directory),
        random_(experiment_.seed) {}

  void run_search() {
    measure_baseline();
    check_finished_runs(runner_.plan, directory_);
    const double run_ms = runner_.elapsed_ms / kBaselineRunCount;
    const double budget_runs = experiment_.budget_ms / run_ms;
    const std::size_t min_validation_runs = std::max(kMinValidationRuns, experiment_.runs);
    const double min_search_runs = kBaselineRunCount + spaces_.size() + 1;
    const double min_runs = min_search_runs + 2 * min_validation_runs;
    if (budget_runs < min_runs) {
      throw_error("a run takes {} s, so tuning needs a budget of at least {:.0f}s, in a new --out directory",
                  format_rounded(run_ms / 1e3), std::ceil((min_runs + 1) * run_ms / 1e3));
    }
    const bool has_runner_up = !experiment_.constraints.empty() && budget_runs >= min_runs + 2 * min_validation_runs;
    const std::size_t participant_count = has_runner_up ? 3 : 2;
    const auto affordable_runs = static_cast<std::size_t>(budget_runs * kValidationFraction / participant_count);
    const std::size_t validation_runs = std::max(min_validation_runs, std::min(affordable_runs, kMaxValidationRuns));
    const double search_ms =
        (budget_runs - participant_count * validation_runs - (budget_runs - min_runs) * kAblationFraction) * run_ms;

    explore_candidates(search_ms * kExplorationFraction);
    const Trial* winner = race_candidates(search_ms, run_ms);
    SearchOutcome outcome = {spaces_[0].base, {}, trials_.size(), validation_runs, run_ms};
    if (winner != nullptr) outcome.finalists.push_back(winner->candidate.setting);
    if (const Trial* runner_up = has_runner_up ? find_runner_up(winner) : nullptr)
      outcome.finalists.push_back(runner_up->candidate.setting);
    validate_finalists(runner_, outcome);
  }

 private:
  Coordinates get_untuned_coordinates(std::size_t space_index) const {
    Coordinates coordinates = {space_index, {}};
    for (const Axis& axis : spaces_[space_index].axes) coordinates.value_indices.push_back(axis.values.size());
    return coordinates;
  }

  Setting make_setting(const Coordinates& coordinates) const {
    const auto& [base, axes] = spaces_[coordinates.space_index];
    Setting setting = base;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (coordinates.value_indices[i] < axes[i].values.size())
        setting.point.push_back({axes[i].name, axes[i].values[coordinates.value_indices[i]]});
    }
    return setting;
  }

  double compute_score(const Candidate& candidate) const {
    double score = runner_.compute_log_ratio(candidate, baseline_);
    for (const Constraint& constraint : experiment_.constraints) {
      const double violation = runner_.compute_violation(candidate, baseline_, constraint);
      // One violating run may be noise, so the penalty grows with the square of the run count.
      const double confidence = std::pow(candidate.runs[0].size(), 2);
      score += violation > 0 ? confidence * (0.1 + kViolationPenalty * violation) : 0;
    }
    return all_runs_succeeded(candidate, baseline_) && !std::isnan(score) ? score : INFINITY;
  }

  bool is_feasible(const Trial* trial) const {
    return !std::isinf(trial->score) && runner_.compute_max_violation(trial->candidate, baseline_) <= 0;
  }

  static void sort_by_score(Trials& trials) { std::ranges::stable_sort(trials, {}, &Trial::score); }

  void measure_baseline() {
    std::optional<Candidate> baseline = runner_.add_candidate(spaces_[0].base, TuningStage::kSearch);
    if (!baseline) throw_error("{} rejects the starting flags for one of the workloads", spaces_[0].base.vm);
    baseline_ = std::move(*baseline);
    runner_.set_label(baseline_, "starting flags");
    evaluated_.insert(get_untuned_coordinates(0));
    runner_.run_candidates({&baseline_}, kBaselineRunCount);
    runner_.trial_timeout_ms = kMinTimeoutMs;
    for (const auto& runs : baseline_.runs) {
      for (const Measurement& run : runs) {
        if (!run.result.is_success())
          throw_error("the starting flags must work, but a run ended in {}: {}", run.result.status, run.result.cause);
        runner_.trial_timeout_ms = std::max(runner_.trial_timeout_ms, run.result.elapsed_ms * kMaxSlowdown);
      }
    }
  }

  Coordinates propose_random_coordinates() {
    Coordinates coordinates = get_untuned_coordinates(random_() % spaces_.size());
    for (std::size_t& index : coordinates.value_indices) {
      if (random_() % 3 != 0) index = random_() % index;
    }
    return coordinates;
  }

  Coordinates propose_neighbor(Coordinates coordinates) {
    const std::vector<Axis>& axes = spaces_[coordinates.space_index].axes;
    if (axes.empty()) return coordinates;
    do {
      const std::size_t axis = random_() % axes.size();
      const std::size_t size = axes[axis].values.size();
      const std::size_t step = 1 + random_() % (1 + size / 8);
      std::size_t& index = coordinates.value_indices[axis];
      const bool is_random_jump = index == size || random_() % 3 == 0;
      index = is_random_jump       ? random_() % (size + 1)
              : random_() % 2 == 0 ? std::min(index + step, size - 1)
                                   : index - std::min(step, index);
    } while (random_() % 3 == 0);
    return coordinates;
  }

  // Returns false if the coordinates are a duplicate or the VM rejects them.
  bool run_trial(const Coordinates& coordinates) {
    if (!evaluated_.insert(coordinates).second) return false;
    std::optional<Candidate> candidate = runner_.add_candidate(make_setting(coordinates), TuningStage::kSearch);
    if (!candidate) return false;
    Trial& trial = trials_.emplace_back(coordinates, std::move(*candidate));
    runner_.run_candidates({&trial.candidate}, 1);
    trial.score = compute_score(trial.candidate);
    ranking_.push_back(&trial);
    sort_by_score(ranking_);
    return true;
  }

  void explore_candidates(double deadline_ms) {
    for (std::size_t index = 1; index < spaces_.size(); ++index) run_trial(get_untuned_coordinates(index));
    constexpr int kMaxDuplicateProposals = 500;  // the search space then counts as exhausted
    int duplicate_count = 0;
    while ((runner_.elapsed_ms < deadline_ms || trials_.empty()) && duplicate_count < kMaxDuplicateProposals &&
           runner_.plan.cells.size() < kMaxRunCount / 2) {
      const bool is_random = trials_.size() < kRandomCandidates || random_() % 4 == 0;
      const Coordinates coordinates =
          is_random ? propose_random_coordinates() : propose_neighbor(ranking_[random_() % 3]->coordinates);
      duplicate_count = run_trial(coordinates) ? 0 : duplicate_count + 1;
    }
  }

  // Keeps the best `count` of `survivors`. If none of them is feasible, the last is replaced by the best feasible
  // trial.
  void select_survivors(Trials& survivors, std::size_t count) {
    sort_by_score(ranking_);
    sort_by_score(survivors);
    std::erase_if(survivors, [](const Trial* trial) { return std::isinf(trial->score); });
    survivors.resize(std::min(count, survivors.size()));
    const auto is_feasible_trial = [&](const Trial* trial) { return is_feasible(trial); };
    const auto best_feasible = std::ranges::find_if(ranking_, is_feasible_trial);
    if (best_feasible == ranking_.end() || std::ranges::any_of(survivors, is_feasible_trial)) return;
    if (!survivors.empty()) survivors.pop_back();
    survivors.push_back(*best_feasible);
  }

  // Successive halving. The baseline runs in every round, because scores are relative to it.
  const Trial* race_candidates(double deadline_ms, double run_ms) {
    const auto affordable_count =
        static_cast<std::size_t>(std::max((deadline_ms - runner_.elapsed_ms) / run_ms / 2.5, 1.0));
    Trials survivors = ranking_;
    select_survivors(survivors, std::min(kMaxRaceCandidates, affordable_count));
    while (survivors.size() > 1 && runner_.elapsed_ms <= deadline_ms) {
      std::vector<Candidate*> candidates = {&baseline_};
      for (Trial* trial : survivors) candidates.push_back(&trial->candidate);
      runner_.run_candidates(candidates, 1);
      for (Trial* trial : survivors) trial->score = compute_score(trial->candidate);
      select_survivors(survivors, (survivors.size() + 1) / 2);
    }
    select_survivors(survivors, 1);
    return survivors.empty() ? nullptr : survivors[0];
  }

  // The winner tends to be close to a bound, and may exceed it on fresh runs. The runner-up is the trial with the
  // largest margin among the best feasible ones that improve on the baseline.
  const Trial* find_runner_up(const Trial* winner) const {
    const bool is_baseline_feasible = runner_.compute_max_violation(baseline_, baseline_) <= 0;
    Trials eligible;
    for (Trial* trial : ranking_) {
      if (trial != winner && is_feasible(trial) && (trial->score < 0 || !is_baseline_feasible) &&
          eligible.size() < kMaxRaceCandidates / 2)
        eligible.push_back(trial);
    }
    const auto runner_up = std::ranges::min_element(
        eligible, {}, [&](const Trial* trial) { return runner_.compute_max_violation(trial->candidate, baseline_); });
    return runner_up == eligible.end() ? nullptr : *runner_up;
  }

  const Experiment& experiment_;
  const ResultsDirectory& directory_;
  const std::vector<TuningSpace> spaces_;
  CandidateRunner runner_;
  std::mt19937_64 random_;

  Candidate baseline_;
  std::deque<Trial> trials_;
  Trials ranking_;  // of trials_, best first
  std::set<Coordinates> evaluated_;
};

}  // namespace

void tune_flags(Plan& plan, const Planner& planner, const ResultsDirectory& directory) {
  Tuner(plan, planner, directory).run_search();
}

}  // namespace tessera::lab
