#include "experiments/report/comparison_tables.h"

#include <algorithm>
#include <format>

namespace tessera::lab {
namespace {

using Entry = Table::Entry;

// summary.csv and runs.csv contain the omitted rows.
constexpr std::size_t kMaxRows = 1000;
constexpr std::size_t kMaxFailureRows = 200;

std::size_t get_max_rows_per_workload(const Results& results) {
  return std::max<std::size_t>(kMaxRows / results.plan.workloads.size(), 20);
}

std::string format_factor(double ratio) { return format_ratio(ratio) + "×"; }

std::string format_interval(const Estimate& ratio) {
  return format_ratio(ratio.low) + " to " + format_ratio(ratio.high);
}

Entry make_ratio_entry(const std::optional<Estimate>& ratio, bool higher_is_better) {
  if (!ratio) return {"–"};
  const Entry::Highlight highlight = !ratio->differs_significantly_from(1)                  ? Entry::kNone
                                     : ratio->is_significantly_above(1) == higher_is_better ? Entry::kBetter
                                                                                            : Entry::kWorse;
  return {format_factor(ratio->value), ratio->has_interval ? format_interval(*ratio) : "", highlight};
}

bool is_maximum(const MetricInfo& metric) {
  return is_one_of(metric.name, {"max", "request-max", "safepoint", "stall"});
}

Entry make_mean_entry(const CellResult& result, const MetricInfo& metric) {
  const auto estimate = result.estimate_metric(metric.key);
  if (!estimate) return {"–"};
  const double margin = estimate->high - estimate->value;
  return {format_metric(metric, estimate->value, compute_mean(result.get_sample("pauses"))),
          margin > 0 ? "± " + format_rounded(margin) : ""};
}

// A maximum is that of all runs, with the mean of the runs' maxima as its detail.
Entry make_metric_entry(const CellResult& result, const MetricInfo& metric) {
  Entry mean = make_mean_entry(result, metric);
  const Sample values = result.get_sample(metric.key);
  if (!is_maximum(metric) || values.size() < 2) return mean;
  return {format_rounded(std::ranges::max(values)), std::string(trim("mean " + mean.text + " " + mean.detail))};
}

Entry make_runs_entry(const CellResult& result) {
  const std::size_t successful_count = result.count_successful_runs();
  if (successful_count == result.cell->runs) return {std::to_string(successful_count)};
  const std::size_t failed = result.runs.size() - successful_count;
  return {std::format("{} of {}", successful_count, result.cell->runs),
          failed > 0 ? std::format("{} failed", failed) : "unfinished", Entry::kWorse};
}

// The objective is the first primary metric, even if no run has it.
std::vector<MetricInfo> select_metrics(const Results& results, const std::string& workload, bool is_primary) {
  StringList names = {results.objective.name,
                      "request-p99",
                      "request-max",
                      "request-rate",
                      "p99",
                      "max",
                      "total",
                      "pauses",
                      "over",
                      "net-throughput",
                      "alloc-stalls",
                      "reloc-stalls",
                      "pacing-stalls",
                      results.get_cpu_metric(workload).name};
  if (names.back() == "cpu") append_all(names, {"wall"});
  append_all(names, results.plan.experiment.get_custom_metric_names());
  std::vector<MetricInfo> metrics = results.list_available_metrics();
  std::erase_if(metrics, [&](const MetricInfo& metric) {
    return metric.key == results.objective.key || is_one_of(metric.name, names) != is_primary;
  });
  if (!is_primary) return metrics;
  metrics.push_back(results.objective);
  std::ranges::sort(metrics, {}, [&](const MetricInfo& metric) { return std::ranges::find(names, metric.name); });
  return metrics;
}

Table build_metric_table(const std::vector<const CellResult*>& cells, const std::vector<MetricInfo>& metrics,
                         std::size_t max_rows) {
  Table table = {.header = {"Setting"}};
  for (const MetricInfo& metric : metrics) table.header.push_back(format_column_title(metric));
  for (std::size_t i = 0; i < std::min(cells.size(), max_rows); ++i) {
    Table::Row& row = table.rows.emplace_back(Table::Row{{cells[i]->cell->setting}});
    for (const MetricInfo& metric : metrics) row.push_back(make_metric_entry(*cells[i], metric));
  }
  return table;
}

bool is_complete(const Results& results, const std::string& setting) {
  return std::all_of(results.plan.workloads.begin(), results.plan.workloads.end(), [&](const Workload& workload) {
    const CellResult* result = results.find_cell(workload.name, setting);
    return result != nullptr && result->estimate_metric(results.objective.key);
  });
}

// "0.40× that of g1 (95% interval 0.35 to 0.46), at 1.10× its wall time"
std::string format_comparison(const Results& results, const std::string& setting, const std::string& other) {
  const auto ratio = results.compute_ratio(setting, other, results.objective.key);
  if (!ratio) return "";
  std::string text = std::format("{} that of {}", format_factor(ratio->value), other);
  if (ratio->has_interval) text += std::format(" (95% interval {})", format_interval(*ratio));
  const MetricInfo cost = results.get_cost_metric();
  if (const auto cost_ratio = results.compute_ratio(setting, other, cost.key))
    text += std::format(", at {} its {}", format_factor(cost_ratio->value), cost.label);
  return text;
}

std::string format_comparison_conclusion(const Results& results) {
  const MetricInfo& metric = results.objective;
  const auto& workloads = results.plan.workloads;
  StringList ranked = results.ranking;
  std::erase_if(ranked, [&](const std::string& setting) { return !is_complete(results, setting); });
  if (ranked.empty()) return std::format("No setting has successful runs of every workload with its {}.", metric.label);

  const std::string& best = ranked[0];
  std::string value_text = std::format("over {} workloads", workloads.size());
  if (workloads.size() == 1) {
    const CellResult& result = *results.find_cell(workloads[0].name, best);
    const auto format_entry = [&](const Entry& entry) { return std::string(trim(entry.text + " " + metric.unit)); };
    value_text =
        is_maximum(metric) && result.count_successful_runs() > 1
            ? std::format("(a mean of {} per run, and {} at most)", format_entry(make_mean_entry(result, metric)),
                          format_entry(make_metric_entry(result, metric)))
            : std::format("({})", format_entry(make_mean_entry(result, metric)));
  }
  if (ranked.size() == 1)
    return std::format("Only {} has results, so its {} {} is compared with nothing.", best, metric.label, value_text);

  const std::string rank_phrase = metric.name == "max"
                                      ? std::format("the {} worst pause", results.maximize ? "longest" : "shortest")
                                      : std::format("the {} {}", results.maximize ? "highest" : "lowest", metric.label);
  const std::string& other =
      best != results.baseline && is_one_of(results.baseline, ranked) ? results.baseline : ranked[1];
  const auto comparison = results.compute_ratio(best, other, metric.key);
  const auto margin = results.compute_ratio(best, ranked[1], metric.key);
  if (!comparison) return std::format("{} has {} {}. A value of zero has no ratio.", best, rank_phrase, value_text);
  if (comparison->has_interval && !comparison->differs_significantly_from(1)) {
    const auto outperformed_count = std::count_if(ranked.begin() + 1, ranked.end(), [&](const std::string& setting) {
      return results.format_verdict(results.compute_ratio(best, setting, metric.key)) == "better";
    });
    return std::format("{} has {} {}, but there is no clear difference: {}.{}", best, rank_phrase, value_text,
                       format_comparison(results, best, other),
                       outperformed_count > 0 ? std::format(" It clearly beats {} of the {} others.",
                                                            outperformed_count, ranked.size() - 1)
                                              : "");
  }
  std::string text =
      std::format("{} has {} {}: {}.", best, rank_phrase, value_text, format_comparison(results, best, other));
  if (!comparison->has_interval) return text + " One run each cannot tell that from noise.";
  if (margin && !margin->differs_significantly_from(1))
    text += std::format(" There is no clear difference between it and {}.", ranked[1]);
  return text;
}

}  // namespace

std::string format_conclusion(const Results& results) {
  std::size_t planned = 0;
  std::size_t finished = 0;
  for (const CellResult& result : results.cells) {
    planned += result.cell->runs;
    finished += result.runs.size();
  }
  const std::string& verdict = results.plan.tuning.verdict;
  std::string text = results.plan.experiment.kind != "tune" ? format_comparison_conclusion(results)
                     : verdict.empty()                      ? "Tuning has not finished."
                                                            : verdict;
  if (results.count_failures() > 0)
    text +=
        std::format(" {} of {} runs failed, and are excluded from all metrics.", results.count_failures(), finished);
  if (finished < planned) text += std::format(" Only {} of {} runs are finished.", finished, planned);
  return text;
}

Table build_workload_table(const Results& results, const std::string& workload) {
  const auto cells = results.get_ranked_cells(workload);
  Table table = build_metric_table(cells, select_metrics(results, workload, true), get_max_rows_per_workload(results));
  table.header.insert(table.header.begin() + 2, {results.objective.heading + " ratio", "Verdict", "Runs"});
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const std::string& setting = cells[i]->cell->setting;
    const auto ratio = results.compute_ratio(setting, results.baseline, results.objective.key, workload);
    Table::Row comparison = {
        make_ratio_entry(ratio, results.maximize), {results.format_verdict(ratio)}, make_runs_entry(*cells[i])};
    if (setting == results.baseline) comparison = {{"1"}, {"baseline"}, comparison[2]};
    if (cells[i]->count_successful_runs() == 0)
      comparison[1] = {cells[i]->runs.empty() ? "not run" : cells[i]->runs[0].result.status};
    table.rows[i].insert(table.rows[i].begin() + 2, comparison.begin(), comparison.end());
  }
  return table;
}

Table build_secondary_metrics_table(const Results& results, const std::string& workload) {
  const auto cells = results.get_ranked_cells(workload);
  Table table = build_metric_table(cells, select_metrics(results, workload, false), get_max_rows_per_workload(results));
  table.title = "More metrics: percentiles, utilization, safepoints, memory, rates and overhead";
  append_all(table.header, {"Wall over ideal", "CPU over ideal"});
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    for (const bool cpu : {false, true}) {
      const auto overhead = results.compute_lower_bound_overhead(*cells[i], cpu);
      table.rows[i].push_back({overhead ? format_factor(*overhead) : "–"});
    }
  }
  return table;
}

Table build_ratio_table(const Results& results) {
  const MetricInfo& objective = results.objective;
  Table table = {.header = {"Setting", objective.heading + ", overall", "Verdict"}};
  for (const Workload& workload : results.plan.workloads)
    table.header.push_back(objective.heading + ", " + workload.name);
  std::vector<MetricInfo> secondary_metrics = {find_metric("max"), find_metric("total"), find_metric("wall"),
                                               results.get_cpu_metric()};
  std::erase_if(secondary_metrics, [&](const MetricInfo& metric) { return metric.key == objective.key; });
  for (const MetricInfo& metric : secondary_metrics) table.header.push_back(metric.heading + ", overall");

  for (std::size_t i = 0; i < std::min(results.ranking.size(), kMaxRows); ++i) {
    const std::string& setting = results.ranking[i];
    const auto overall = results.compute_ratio(setting, results.baseline, objective.key);
    Table::Row row = {{setting},
                      make_ratio_entry(overall, results.maximize),
                      {is_complete(results, setting) ? results.format_verdict(overall) : "incomplete"}};
    for (const Workload& workload : results.plan.workloads) {
      row.push_back(make_ratio_entry(results.compute_ratio(setting, results.baseline, objective.key, workload.name),
                                     results.maximize));
    }
    for (const MetricInfo& metric : secondary_metrics)
      row.push_back(make_ratio_entry(results.compute_ratio(setting, results.baseline, metric.key), false));
    if (setting == results.baseline) {
      std::fill(row.begin() + 1, row.end(), Entry{"1"});
      row[2] = {"baseline"};
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table build_failures_table(const Results& results) {
  Table table = {.header = {"Failed run", "Status", "Cause", "Files"}, .text_column_count = 4};
  for (const CellResult& result : results.cells) {
    const Cell& cell = *result.cell;
    for (const Measurement& run : result.runs) {
      if (!counts_as_failure(cell, run) || table.rows.size() == kMaxFailureRows) continue;
      table.rows.push_back({{cell.workload + ", " + cell.setting},
                            {run.result.status},
                            {run.result.cause},
                            {std::format("runs/{}/{}", cell.id, run.repetition)}});
    }
  }
  return table;
}

Table build_trials_table(const Results& results, const std::string& workload) {
  std::vector<const CellResult*> trials;
  for (const CellResult& result : results.cells) {
    if (result.cell->is_trial && result.cell->workload == workload && !result.runs.empty()) trials.push_back(&result);
  }
  Table table = build_metric_table(trials, select_metrics(results, workload, true), get_max_rows_per_workload(results));
  table.title = "The search's trials, in the order tried";
  table.header.insert(table.header.begin() + 2, "Runs");
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const RunResult& last = trials[i]->runs.back().result;
    table.rows[i].insert(table.rows[i].begin() + 2,
                         {last.is_success() ? std::to_string(trials[i]->runs.size()) : last.status});
  }
  return table;
}

}  // namespace tessera::lab
