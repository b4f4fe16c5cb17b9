#include "experiments/search/validation.h"

#include <algorithm>
#include <deque>
#include <format>
#include <tuple>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// Omits the program's own options and flags that a later flag overrides.
StringList get_recommended_flags(const Plan& plan, const Cell& cell) {
  const Workload& workload = plan.get_workload(cell);
  const auto get_flag_name = [](const std::string& flag) {
    return flag.substr(0, flag.starts_with("-Xm") ? 4 : flag.find('='));
  };
  StringList flags;
  for (const auto& flag : cell.flags) {
    const bool is_workload_default =
        is_one_of(flag, {"-Xms" + workload.heap, "-Xmx" + workload.heap}) && plan.workloads.size() > 1;
    if (is_workload_default || (is_one_of(flag, workload.vm_options) && !flag.starts_with("-X"))) continue;
    std::erase_if(flags, [&](const std::string& earlier) {
      return flag.starts_with("-X") && get_flag_name(earlier) == get_flag_name(flag);
    });
    flags.push_back(flag);
  }
  return flags;
}

class Validator {
 public:
  Validator(CandidateRunner& runner, const SearchOutcome& outcome)
      : runner_(runner),
        plan_(runner.plan),
        outcome_(outcome),
        baseline_(add_validated_candidate(outcome.start, "starting flags")) {}

  void decide_verdict() {
    TuningResult& tuning = plan_.tuning;
    if (outcome_.finalists.empty()) {
      runner_.run_candidates({&baseline_}, plan_.experiment.runs);
      tuning.verdict = std::format("Keep the starting flags: of {}, none ran successfully.",
                                   format_count(outcome_.candidate_count, "candidate"));
      return;
    }
    const Candidate best = run_finalists();
    if (!all_runs_succeeded(best, baseline_)) {
      tuning.verdict = "Keep the starting flags: the best candidate failed on fresh runs.";
      return;
    }
    const std::string summary = format_summary(best);
    const std::string violations = format_violations(best);
    if (is_recommended(best)) {
      tuning.verdict = beats_baseline(best)
                           ? std::format("Tuning found better flags: {}{}.", summary,
                                         plan_.experiment.constraints.empty() ? "" : ", within the bounds")
                           : std::format("Tuning found flags within the bounds: {}, and the starting flags violate {}.",
                                         summary, format_violations(baseline_));
      tuning.vm = best.setting.vm;
      if (plan_.vms.size() > 1) tuning.verdict += std::format(" The flags are for {}.", tuning.vm);
      tuning.flags = get_recommended_flags(plan_, plan_.cells[best.cells[0]]);
      measure_effects(best);
    } else if (beats_baseline(best)) {
      tuning.verdict =
          std::format("Nothing beats the starting flags within the bounds: {}, but violates {}.", summary, violations);
    } else {
      tuning.verdict = "Nothing beats the starting flags beyond noise: " + summary + ".";
      if (!format_violations(baseline_).empty())
        tuning.verdict += std::format(" The starting flags violate {}.", format_violations(baseline_));
    }
  }

 private:
  Candidate add_validated_candidate(const Setting& setting, const std::string& label) {
    std::optional<Candidate> candidate = runner_.add_candidate(setting, TuningStage::kValidation);
    if (!candidate) throw_error("{} rejects flags that it accepted during the search", setting.vm);
    runner_.set_label(*candidate, label);
    return std::move(*candidate);
  }

  // Returns the best finalist on the fresh runs.
  Candidate run_finalists() {
    std::deque<Candidate> finalists;
    std::vector<Candidate*> participants = {&baseline_};
    for (const Setting& setting : outcome_.finalists) {
      finalists.push_back(add_validated_candidate(setting, finalists.empty() ? "best found" : "runner-up"));
      participants.push_back(&finalists.back());
    }
    runner_.run_candidates(participants, outcome_.validation_run_count);
    // The order of the search decides between two recommended finalists, so that the fresh runs stay unbiased.
    const auto best = std::ranges::max_element(finalists, {}, [&](const Candidate& finalist) {
      return std::tuple(all_runs_succeeded(finalist, baseline_), is_recommended(finalist));
    });
    for (const Candidate& finalist : finalists)
      runner_.set_label(finalist, &finalist == &*best ? "best found" : "runner-up");
    return std::move(*best);
  }

  bool beats_baseline(const Candidate& candidate) const {
    const std::vector<SamplePair> pairs = runner_.collect_objective_samples(candidate, baseline_);
    if (const auto ratio = estimate_ratio(pairs))
      return runner_.maximize ? ratio->is_significantly_above(1) : ratio->is_significantly_below(1);
    // A metric of zero has no ratio.
    return !runner_.maximize && std::ranges::all_of(pairs, [](const SamplePair& pair) {
      return compute_mean(pair.treatment) == 0 && !pair.baseline.empty() &&
             estimate_mean(pair.baseline).is_significantly_above(0);
    });
  }

  bool is_recommended(const Candidate& candidate) const {
    return format_violations(candidate).empty() && (beats_baseline(candidate) || !format_violations(baseline_).empty());
  }

  std::string format_violations(const Candidate& candidate) const {
    StringList violated;
    for (const Constraint& constraint : plan_.experiment.constraints) {
      if (runner_.compute_violation(candidate, baseline_, constraint) > 0) violated.push_back(constraint.text);
    }
    return join(violated, " and ");
  }

  std::string format_objective(const Candidate& candidate, const Candidate& baseline) const {
    const std::vector<SamplePair> pairs = runner_.collect_objective_samples(candidate, baseline);
    const std::string& label = runner_.objective.label;
    const auto ratio = estimate_ratio(pairs);
    if (!ratio) {
      return std::format("gives {} instead of {} for the {}", format_rounded(compute_mean(pairs[0].treatment)),
                         format_rounded(compute_mean(pairs[0].baseline)), label);
    }
    return std::format("gives {}× the {} ({})", format_ratio(ratio->value), label,
                       ratio->has_interval
                           ? std::format("95% interval {} to {}", format_ratio(ratio->low), format_ratio(ratio->high))
                           : "one run");
  }

  std::string format_summary(const Candidate& best) const {
    return std::format("on {} fresh runs each, the best of {} {}", outcome_.validation_run_count,
                       format_count(outcome_.candidate_count, "candidate"), format_objective(best, baseline_));
  }

  // A null candidate is one that the VM rejects.
  void add_effect(const std::string& change, const Candidate* with_change, const Candidate* without_change) {
    FlagEffect& effect = plan_.tuning.effects.emplace_back();
    effect.change = change;
    const auto has_failed = [&](const Candidate* candidate) {
      return candidate == nullptr || !all_runs_succeeded(*candidate, baseline_);
    };
    if (has_failed(with_change) || has_failed(without_change)) {
      effect.description = std::format("{} cannot be measured separately: its comparison run failed.", change);
      return;
    }
    if (const auto ratio = estimate_ratio(runner_.collect_objective_samples(*with_change, *without_change))) {
      effect.ratio = {ratio->value};
      if (ratio->has_interval) effect.ratio.insert(effect.ratio.end(), {ratio->low, ratio->high});
    }
    effect.description = std::format("{} {}", change, format_objective(*with_change, *without_change));
    const std::string violations = format_violations(*without_change);
    effect.description += violations.empty() || !format_violations(*with_change).empty()
                              ? "."
                              : std::format(", and is needed for {}.", violations);
  }

  // Compares `best` with itself minus each flag, and its untuned VM and collector with the starting flags.
  void measure_effects(const Candidate& best) {
    const std::vector<NameValue>& point = best.setting.point;
    const bool changes_base =
        best.setting.vm != outcome_.start.vm || best.setting.collector != outcome_.start.collector;
    std::deque<Candidate> ablations;
    std::vector<Candidate*> pending;
    const auto find_or_add_candidate = [&](const std::vector<NameValue>& reduced_point) -> const Candidate* {
      if (reduced_point == point) return &best;
      if (reduced_point.empty() && !changes_base) return &baseline_;
      for (const Candidate& ablation : ablations) {
        if (ablation.setting.point == reduced_point) return &ablation;
      }
      Setting setting = best.setting;
      setting.point = reduced_point;
      std::optional<Candidate> candidate = runner_.add_candidate(setting, TuningStage::kAblation);
      return candidate ? pending.emplace_back(&ablations.emplace_back(std::move(*candidate))) : nullptr;
    };
    const Candidate* untuned = changes_base ? find_or_add_candidate({}) : nullptr;
    std::vector<const Candidate*> without_flag;
    for (const NameValue& flag : point) {
      std::vector<NameValue> reduced_point = point;
      std::erase(reduced_point, flag);
      without_flag.push_back(find_or_add_candidate(reduced_point));
    }
    if (!pending.empty()) {
      const double affordable_runs =
          (plan_.experiment.budget_ms - runner_.elapsed_ms) / outcome_.run_ms / pending.size();
      runner_.run_candidates(
          pending, static_cast<std::size_t>(std::clamp<double>(affordable_runs, 1, outcome_.validation_run_count)));
    }
    if (changes_base) add_effect(best.setting.vm + " " + plan_.cells[best.cells[0]].collector, untuned, &baseline_);
    for (std::size_t i = 0; i < point.size(); ++i)
      add_effect(point[i].name + "=" + point[i].value, &best, without_flag[i]);
    std::ranges::stable_sort(plan_.tuning.effects, {}, [&](const FlagEffect& effect) {
      return effect.ratio.empty() ? -INFINITY : effect.ratio[0] * (runner_.maximize ? -1 : 1);
    });
  }

  CandidateRunner& runner_;
  Plan& plan_;
  const SearchOutcome& outcome_;
  Candidate baseline_;
};

}  // namespace

void validate_finalists(CandidateRunner& runner, const SearchOutcome& outcome) {
  Validator(runner, outcome).decide_verdict();
}

}  // namespace tessera::lab
