#include "experiments/report/results.h"

#include "experiments/report/findings.h"
#include "experiments/support/parallel.h"

namespace tessera::lab {

std::optional<Estimate> CellResult::estimate_metric(const std::string& key) const {
  const Sample values = get_sample(key);
  return values.empty() ? std::nullopt : std::optional(estimate_mean(values));
}

Results::Results(const ResultsDirectory& results_directory)
    : directory(results_directory),
      plan(directory.load_plan()),
      objective(find_metric(plan.experiment.objective, plan.experiment.get_custom_metric_names())),
      maximize(plan.experiment.maximize.value_or(objective.higher_is_better)),
      baseline(plan.find_baseline()),
      cells(plan.cells.size()) {
  run_in_parallel(cells.size(), [&](std::size_t index) { read_cell(index); });
  for (const Workload& workload : plan.workloads) {
    std::vector<Measurement*> runs;
    for (CellResult& result : cells) {
      if (result.cell->workload != workload.name) continue;
      for (Measurement& run : result.runs) runs.push_back(&run);
    }
    check_checksums(runs);
  }

  std::map<std::string, std::vector<const CellResult*>> by_setting;
  for (CellResult& result : cells) {
    const Cell& cell = *result.cell;
    if (cell.is_trial) continue;
    // The pauses of runs with a wrong checksum were added before the checksums were compared.
    if (result.count_successful_runs() != result.pauses.logs) {
      result.pauses = {};
      for (const Measurement& run : result.runs) {
        if (run.result.is_success())
          result.pauses.add_log(read_run_log(plan, directory.get_run_directory(cell, run.repetition), run.result));
      }
    }
    if (!by_setting.contains(cell.setting)) ranking.push_back(cell.setting);
    by_setting[cell.setting].push_back(&result);
    cells_by_name_[{cell.workload, cell.setting}] = &result;
    result.pauses.sort_durations();
    result.pauses.name = cell.setting;
    result.pauses.goal_ms = get_pause_goal(plan, cell);

    result.pauses.color = std::find(ranking.begin(), ranking.end(), cell.setting) - ranking.begin();

    if (result.count_successful_runs() == 0) continue;
    auto& ideal =
        ideal_times_ms_.try_emplace({cell.workload, cell.vm}, std::array<double, 2>{INFINITY, INFINITY}).first->second;
    const double pause_cpu_ms = result.estimate_metric("pause_cpu_ms").value_or(Estimate{}).value;
    ideal[0] =
        std::min(ideal[0], compute_mean(result.get_sample("wall_ms")) - compute_mean(result.get_sample("total_ms")));
    ideal[1] = std::min(ideal[1], compute_mean(result.get_sample("cpu_ms")) - pause_cpu_ms);
  }

  std::map<std::string, double> rank_scores;
  for (const auto& [setting, results] : by_setting)
    rank_scores[setting] = results.size() == plan.workloads.size() ? compute_rank_score(results) : -INFINITY;
  const auto first_complete =
      std::find_if(ranking.begin(), ranking.end(), [&](auto& setting) { return rank_scores[setting] > -INFINITY; });
  if (plan.experiment.baseline.empty() && first_complete != ranking.end()) baseline = *first_complete;
  std::stable_sort(ranking.begin(), ranking.end(), [&](auto& a, auto& b) { return rank_scores[a] > rank_scores[b]; });
}

void Results::read_cell(std::size_t index) {
  CellResult& result = cells[index];
  result.cell = &plan.cells[index];
  result.runs = measure_cell(plan, directory, *result.cell, [&](GcLog&& log, std::size_t repetition) {
    if (result.cell->is_trial) return;
    log.flags = result.cell->effective;
    result.findings_by_repetition[repetition] = diagnose_log(log, get_pause_goal(plan, *result.cell));
    result.pauses.add_log(std::move(log));
  });
}

// Higher is better. It orders settings like the geometric mean, but also accepts values of zero or less.
double Results::compute_rank_score(const std::vector<const CellResult*>& results) const {
  double sum = 0;
  for (const CellResult* result : results) {
    const auto estimate = result->estimate_metric(objective.key);
    if (!estimate) return -INFINITY;
    sum += std::asinh(estimate->value * 1e6);
  }
  return maximize ? sum : -sum;
}

const CellResult* Results::find_cell(const std::string& workload, const std::string& setting) const {
  const auto found = cells_by_name_.find({workload, setting});
  return found == cells_by_name_.end() ? nullptr : found->second;
}

std::vector<const CellResult*> Results::get_ranked_cells(const std::string& workload) const {
  std::multimap<double, const CellResult*, std::greater<>> cells_by_score;
  for (const auto& setting : ranking) {
    if (const CellResult* result = find_cell(workload, setting))
      cells_by_score.emplace(compute_rank_score({result}), result);
  }
  std::vector<const CellResult*> sorted;
  for (const auto& entry : cells_by_score) sorted.push_back(entry.second);
  return sorted;
}

std::optional<Estimate> Results::compute_ratio(const std::string& setting, const std::string& other,
                                               const std::string& key, const std::string& workload) const {
  std::vector<SamplePair> pairs;
  for (const Workload& candidate : plan.workloads) {
    if (!workload.empty() && candidate.name != workload) continue;
    const CellResult* treatment = find_cell(candidate.name, setting);
    const CellResult* control = find_cell(candidate.name, other);
    if (treatment == nullptr || control == nullptr) return std::nullopt;
    pairs.push_back({treatment->get_sample(key), control->get_sample(key)});
  }
  return estimate_ratio(pairs);
}

std::string Results::format_verdict(const std::optional<Estimate>& ratio) const {
  if (!ratio) return "no ratio";
  if (!ratio->has_interval) return "too few runs";
  if (!ratio->differs_significantly_from(1)) return "no clear difference";
  return ratio->is_significantly_above(1) == maximize ? "better" : "worse";
}

std::optional<double> Results::compute_lower_bound_overhead(const CellResult& result, bool is_cpu_time) const {
  // A service run has a fixed duration instead of a fixed amount of work.
  if (result.count_successful_runs() == 0 || result.cell->is_trial || plan.experiment.service.is_enabled())
    return std::nullopt;
  const double ideal_ms = ideal_times_ms_.at({result.cell->workload, result.cell->vm})[is_cpu_time ? 1 : 0];
  return ideal_ms > 0 ? std::optional(compute_mean(result.get_sample(is_cpu_time ? "cpu_ms" : "wall_ms")) / ideal_ms)
                      : std::nullopt;
}

std::vector<MetricInfo> Results::list_available_metrics() const {
  std::vector<MetricInfo> available = get_builtin_metrics();
  for (const auto& name : plan.experiment.get_custom_metric_names()) {
    std::erase_if(available, [&](const MetricInfo& metric) { return metric.key == name; });
    available.push_back(find_metric(name, {name}));
  }
  std::erase_if(available, [&](const MetricInfo& metric) {
    return std::all_of(cells.begin(), cells.end(),
                       [&](const CellResult& result) { return result.get_sample(metric.key).empty(); });
  });
  return available;
}

MetricInfo Results::get_cpu_metric(const std::string& workload) const {
  MetricInfo per_request = find_metric("cpu-per-request");
  std::size_t run_count = 0;
  std::size_t value_count = 0;
  for (const CellResult& result : cells) {
    if (result.cell->measures_capacity || (!workload.empty() && result.cell->workload != workload)) continue;
    run_count += result.count_successful_runs();
    value_count += result.get_sample(per_request.key).size();
  }
  return run_count > 0 && value_count == run_count ? per_request : find_metric("cpu");
}

// The load determines the wall time of a run that serves requests, so its cost is CPU time.
MetricInfo Results::get_cost_metric() const {
  MetricInfo cost = get_cpu_metric();
  if (cost.name == "cpu" && !plan.experiment.service.is_enabled()) cost = find_metric("wall");
  return objective.name == cost.name ? find_metric("p99") : cost;
}

bool counts_as_failure(const Cell& cell, const Measurement& run) {
  return cell.is_trial ? is_one_of(run.result.status, {"crash", "wrong-checksum"}) : !run.result.is_success();
}

std::size_t Results::count_failures() const {
  std::size_t count = 0;
  for (const CellResult& result : cells) {
    for (const Measurement& run : result.runs) count += counts_as_failure(*result.cell, run) ? 1 : 0;
  }
  return count;
}

}  // namespace tessera::lab
