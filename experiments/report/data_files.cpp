#include "experiments/report/data_files.h"

#include <format>
#include <nlohmann/json.hpp>
#include <numeric>

#include "experiments/report/comparison_tables.h"
#include "experiments/report/experiment_report.h"

namespace tessera::lab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSummaryVersion = 1;

// Nanosecond precision for millisecond values; removes floating-point rounding error.
double round_to_six_decimals(double value) { return std::round(value * 1e6) / 1e6; }

std::string format_number(std::optional<double> value) {
  if (!value) return "";
  return std::format("{:.{}f}", *value, *value == std::floor(*value) ? 0 : 3);
}

std::string format_field(const MetricValues& metrics, const std::string& key) {
  return metrics.contains(key) ? format_number(metrics.at(key)) : "";
}

StringList list_undersampled_percentiles(const MetricValues& metrics) {
  StringList keys;
  for (const MetricInfo& metric : get_builtin_metrics()) {
    if (metric.percentile > 0 && metrics.contains("pauses") &&
        metrics.at("pauses") < get_min_sample_size(metric.percentile))
      keys.push_back(metric.key);
  }
  return keys;
}

// Every built-in metric has a column, so all files have the same schema.
StringList list_metric_keys(const StringList& custom_metrics) {
  StringList keys;
  for (const MetricInfo& metric : get_builtin_metrics()) keys.push_back(metric.key);
  std::erase_if(keys, [&](const std::string& key) { return is_one_of(key, custom_metrics); });
  append_all(keys, custom_metrics);
  return keys;
}

Json make_json(const Estimate& estimate) {
  Json json = {{"value", round_to_six_decimals(estimate.value)}};
  if (estimate.has_interval)
    json.update({{"low", round_to_six_decimals(estimate.low)}, {"high", round_to_six_decimals(estimate.high)}});
  return json;
}

Json make_json(const std::vector<Finding>& findings) {
  Json json = Json::array();
  for (const Finding& finding : findings)
    json.push_back({{"title", finding.title}, {"evidence", finding.evidence}, {"advice", finding.advice}});
  return json;
}

Json make_json(const std::vector<FlagEffect>& effects) {
  Json json = Json::array();
  for (const auto& [change, ratio, description] : effects) {
    Json entry = {{"change", change}, {"description", description}};
    if (!ratio.empty())
      entry["ratio"] = make_json(Estimate{ratio[0], ratio[ratio.size() / 2], ratio.back(), ratio.size() > 1});
    json.push_back(std::move(entry));
  }
  return json;
}

Json make_json(const PauseProfile::Groups& groups) {
  Json json = Json::object();
  for (const auto& [name, durations] : groups) {
    Json& group = json[name];
    group = {{"pauses", durations.size()},
             {"total_ms", round_to_six_decimals(std::accumulate(durations.begin(), durations.end(), 0.0))},
             {"max_ms", round_to_six_decimals(durations.back())}};
    for (const MetricInfo& metric : get_builtin_metrics()) {
      if (metric.percentile > 0)
        group[metric.key] = round_to_six_decimals(compute_percentile(durations, metric.percentile));
    }
  }
  return json;
}

Json make_ratios_json(const Results& results, const std::vector<MetricInfo>& metrics, const std::string& setting,
                      const std::string& workload) {
  Json json = Json::object();
  if (setting == results.baseline) return json;
  for (const MetricInfo& metric : metrics) {
    if (const auto ratio = results.compute_ratio(setting, results.baseline, metric.key, workload))
      json[metric.key] = make_json(*ratio);
  }
  return json;
}

Json make_jvms_json(const GcLog& log) {
  Json json = Json::array();
  const auto allocation_rates = compute_allocation_rates(log);
  for (std::size_t i = 0; i < log.jvms.size(); ++i) {
    const JvmSummary& jvm = log.jvms[i];
    Json entry = {{"collector", jvm.collector}, {"pauses", log.omits_pauses() ? Json() : Json(jvm.pause_count)}};
    if (is_logged(jvm.run_time_ms)) entry["run_time_ms"] = round_to_six_decimals(jvm.run_time_ms);
    if (const auto rate = allocation_rates[i]) entry["allocation_mb_s"] = round_to_six_decimals(*rate);
    json.push_back(std::move(entry));
  }
  return json;
}

std::string serialize_json(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string format_runs_csv(const Results& results) {
  const StringList keys = list_metric_keys(results.plan.experiment.get_custom_metric_names());
  StringList header = {"workload", "vm", "collector", "flags", "status"};
  append_all(header, keys);
  append_all(header, {"setting", "run", "stage", "cause", "checksum", "thin_percentiles", "other_load_percent", "host",
                      "folder"});
  for (const Axis& axis : results.plan.experiment.axes) header.push_back(axis.name);
  std::string text = format_csv_line(header);
  for (const CellResult& result : results.cells) {
    const Cell& cell = *result.cell;
    for (const Measurement& run : result.runs) {
      StringList row = {cell.workload, cell.vm, cell.collector, shell_join(cell.flags), run.result.status};
      for (const auto& key : keys) row.push_back(format_field(run.metrics, key));
      append_all(row, {cell.setting, std::to_string(run.repetition), cell.is_trial ? "trial" : "measured",
                       run.result.cause, run.checksum, join(list_undersampled_percentiles(run.metrics), " "),
                       format_number(std::round(100 * run.result.other_load)), run.result.host,
                       std::format("runs/{}/{}", cell.id, run.repetition)});
      for (const Axis& axis : results.plan.experiment.axes) row.push_back(cell.get_axis_value(axis.name));
      text += format_csv_line(row);
    }
  }
  return text;
}

std::string format_summary_csv(const Results& results) {
  std::string text = format_csv_line(
      {"workload", "setting", "figure", "runs", "mean", "low", "high", "ratio", "ratio_low", "ratio_high"});
  const auto format_columns = [](const std::optional<Estimate>& estimate) -> StringList {
    if (!estimate || !estimate->has_interval) return {estimate ? format_number(estimate->value) : "", "", ""};
    return {format_number(estimate->value), format_number(estimate->low), format_number(estimate->high)};
  };
  const std::vector<MetricInfo> metrics = results.list_available_metrics();
  for (const CellResult& result : results.cells) {
    const Cell& cell = *result.cell;
    for (const MetricInfo& metric : metrics) {
      if (cell.is_trial || result.get_sample(metric.key).empty()) continue;
      StringList row = {cell.workload, cell.setting, metric.key, std::to_string(result.get_sample(metric.key).size())};
      append_all(row, format_columns(result.estimate_metric(metric.key)));
      append_all(
          row, format_columns(cell.setting == results.baseline
                                  ? Estimate{1}
                                  : results.compute_ratio(cell.setting, results.baseline, metric.key, cell.workload)));
      text += format_csv_line(row);
    }
  }
  return text;
}

std::string format_summary_json(const Results& results) {
  const std::vector<MetricInfo> metrics = results.list_available_metrics();
  Json json = {{"version", kSummaryVersion},
               {"answer", format_conclusion(results)},
               {"objective", results.objective.key},
               {"baseline", results.baseline},
               {"failed_runs", results.count_failures()},
               {"tuned_flags", results.plan.tuning.flags},
               {"tuned_vm", results.plan.tuning.vm},
               {"flag_effects", make_json(results.plan.tuning.effects)},
               {"notes", results.plan.notes},
               {"ranking", Json::array()},
               {"cells", Json::array()},
               {"findings", make_json(collect_findings(results))}};
  for (const auto& setting : results.ranking) {
    const std::string verdict =
        setting == results.baseline
            ? "baseline"
            : results.format_verdict(results.compute_ratio(setting, results.baseline, results.objective.key));
    json["ranking"].push_back(
        {{"setting", setting}, {"verdict", verdict}, {"ratios", make_ratios_json(results, metrics, setting, "")}});
  }
  for (const CellResult& result : results.cells) {
    const Cell& cell = *result.cell;
    if (cell.is_trial) continue;
    Json entry = {{"workload", cell.workload},
                  {"setting", cell.setting},
                  {"vm", cell.vm},
                  {"collector", cell.collector},
                  {"flags", cell.flags},
                  {"effective_flags", cell.effective},
                  {"good_runs", result.count_successful_runs()},
                  {"figures", Json::object()},
                  {"ratios", make_ratios_json(results, metrics, cell.setting, cell.workload)},
                  {"by_kind", make_json(result.pauses.by_kind)},
                  {"by_cause", make_json(result.pauses.by_cause)}};
    for (const MetricInfo& metric : metrics) {
      if (const auto estimate = result.estimate_metric(metric.key)) entry["figures"][metric.key] = make_json(*estimate);
    }
    for (const bool is_cpu_time : {false, true}) {
      if (const auto overhead = results.compute_lower_bound_overhead(result, is_cpu_time))
        entry[is_cpu_time ? "cpu_over_ideal" : "wall_over_ideal"] = round_to_six_decimals(*overhead);
    }
    json["cells"].push_back(std::move(entry));
  }
  return serialize_json(json);
}

std::string format_logs_csv(const std::vector<AnalyzedLog>& logs) {
  StringList header = {"file", "collector", "unread_lines"};
  append_all(header, list_metric_keys({}));
  std::string text = format_csv_line(header);
  for (const AnalyzedLog& analyzed_log : logs) {
    const GcLog& log = analyzed_log.pauses.log;
    StringList row = {log.files.back(), log.collector, std::to_string(log.unparsed_line_count)};
    for (const auto& key : list_metric_keys({})) row.push_back(format_field(analyzed_log.metrics, key));
    text += format_csv_line(row);
  }
  return text;
}

std::string format_logs_json(const std::vector<AnalyzedLog>& logs) {
  Json json = Json::array();
  for (const AnalyzedLog& analyzed_log : logs) {
    const GcLog& log = analyzed_log.pauses.log;
    Json entry = {{"file", log.files.back()}, {"files", log.files},  {"collector", log.collector},
                  {"pauses", nullptr},        {"total_ms", nullptr}, {"max_ms", nullptr}};
    for (const MetricInfo& metric : get_builtin_metrics()) {
      const auto value = analyzed_log.metrics.find(metric.key);
      if (value == analyzed_log.metrics.end()) continue;
      entry[metric.key] =
          metric.unit.empty() ? Json(std::lround(value->second)) : Json(round_to_six_decimals(value->second));
    }
    entry.update({{"thin_percentiles", list_undersampled_percentiles(analyzed_log.metrics)},
                  {"unread_lines", log.unparsed_line_count},
                  {"missing_gc_ids", log.missing_id_count},
                  {"dropped_messages", log.dropped_message_count},
                  {"run_time_ms", log.has_times() ? Json(round_to_six_decimals(log.end_ms - log.begin_ms)) : Json()},
                  {"jvms", make_jvms_json(log)},
                  {"by_kind", make_json(analyzed_log.pauses.by_kind)},
                  {"by_cause", make_json(analyzed_log.pauses.by_cause)},
                  {"findings", make_json(analyzed_log.findings)}});
    json.push_back(std::move(entry));
  }
  return serialize_json(json);
}

}  // namespace tessera::lab
