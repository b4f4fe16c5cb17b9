#include "experiments/run/measurements.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "experiments/logs/histogram_log.h"
#include "experiments/run/request_reader.h"
#include "experiments/support/error.h"
#include "experiments/support/output_patterns.h"

namespace tessera::lab {
namespace {

void read_output(const Experiment& experiment, const fs::path& directory, Measurement& run) {
  const auto match_output = [&](const StringList& patterns, std::size_t offset, UnitCapture unit_capture) {
    auto matches = find_last_matches(directory / "load.txt", patterns, 0, unit_capture);
    matches.merge(find_last_matches(directory / "output.txt", patterns, offset, unit_capture));
    return matches;
  };
  const std::string longest_step = R"(^longest_step_ns (\d+)$)";
  auto printed = match_output({experiment.checksum, longest_step}, 0, UnitCapture::kOff);
  run.checksum = printed[experiment.checksum];
  if (const auto ns = parse_number(printed[longest_step])) run.metrics["stall_ms"] = *ns / 1e6;

  StringList patterns;
  for (const NameValue& metric : experiment.custom_metrics) patterns.push_back(metric.value);
  auto matches = match_output(patterns, run.result.output_offset, UnitCapture::kOn);
  for (const auto& [name, pattern] : experiment.custom_metrics) {
    run.metrics.erase(name);  // the built-in metric that it hides
    if (const auto value = parse_printed_quantity(matches[pattern])) {
      run.metrics[name] = *value;
    } else if (matches[pattern].empty()) {
      run.custom_metric_errors.push_back(std::format("The metric {} matches no line of a run's output.", name));
    } else {
      run.custom_metric_errors.push_back(std::format(
          "The metric {} matches text such as `{}`, which is not clearly a number.", name, matches[pattern]));
    }
  }
}

void read_capacity(const fs::path& directory, Measurement& run) {
  const std::string pattern = R"(^capacity_per_s (\S+)$)";
  if (const auto capacity = parse_number(find_last_matches(directory / "output.txt", {pattern})[pattern]))
    run.metrics["requests_per_s"] = *capacity;
}

// The Unix time at which the log's clock is zero. VM uptime starts shortly after the launch; the log's dates, if
// present, give the exact time.
double get_epoch_offset_ms(const GcLog& log, const RunResult& result) {
  return is_logged(log.epoch_offset_ms) ? log.epoch_offset_ms : result.started_epoch_ms;
}

// An open-loop workload writes its results after its last request, and a pause then delays no request. Infinite for
// other programs.
double read_last_request_epoch_ms(const Experiment& experiment, const fs::path& run_directory) {
  const fs::path path = run_directory / "requests.hlog";
  if (!experiment.open_loop.is_enabled() || !fs::exists(path)) return INFINITY;
  return read_histogram_log(path)[""].end_epoch_ms;
}

}  // namespace

std::optional<double> get_pause_goal(const Plan& plan, const Cell& cell) {
  if (plan.experiment.goal_ms && plan.experiment.axes.empty()) return plan.experiment.goal_ms;
  const auto flag = cell.effective.find("MaxGCPauseMillis");
  const bool is_specified = contains(join(cell.flags, " "), "MaxGCPauseMillis=");
  if (flag == cell.effective.end() || (!is_specified && cell.collector != "g1")) return plan.experiment.goal_ms;
  return parse_number(flag->second);
}

GcLog read_run_log(const Plan& plan, const fs::path& run_directory, const RunResult& result) {
  GcLog log = read_gc_log(run_directory / "gc.log");
  const double epoch_offset_ms = get_epoch_offset_ms(log, result);
  const double begin_ms = result.started_epoch_ms - epoch_offset_ms + result.window_begin_ms;
  if (result.window_begin_ms > 0 || plan.experiment.service.is_enabled()) {
    const double last_request_ms = read_last_request_epoch_ms(plan.experiment, run_directory) - epoch_offset_ms;
    clip_to_window(log, begin_ms, std::clamp(last_request_ms, begin_ms, begin_ms + result.wall_ms));
  } else {
    log.begin_ms = std::fmin(log.begin_ms, begin_ms);
    log.end_ms = std::fmax(log.end_ms, begin_ms + result.wall_ms);
  }
  return log;
}

Measurement measure_run(const Plan& plan, const ResultsDirectory& directory, const Cell& cell, std::size_t repetition,
                        const RunResult& result, const std::function<void(GcLog&&, std::size_t)>& visit_log) {
  Measurement run;
  run.repetition = repetition;
  run.result = result;
  run.is_calibration = cell.measures_capacity;
  run.metrics = {{"wall_ms", result.wall_ms}, {"cpu_ms", result.cpu_ms}, {"peak_rss_mb", result.peak_rss_mb}};
  if (!result.is_success()) return run;
  const fs::path run_directory = directory.get_run_directory(cell, repetition);
  try {
    if (run.is_calibration) {
      read_capacity(run_directory, run);
      return run;
    }
    GcLog log = read_run_log(plan, run_directory, result);
    run.metrics.merge(compute_metrics(log, get_pause_goal(plan, cell)));
    try {
      read_requests(plan.experiment, plan.get_workload(cell), run_directory, get_epoch_offset_ms(log, result), run);
    } catch (const Error& error) {
      run.custom_metric_errors.push_back(std::format("The request latencies are unreadable: {}.", error.what()));
    }
    read_output(plan.experiment, run_directory, run);
    if (visit_log) visit_log(std::move(log), repetition);
  } catch (const Error& error) {
    run.result.status = "error";
    run.result.cause = error.what();
  }
  return run;
}

std::string explain_missing_metric(const Experiment& experiment, const Measurement& run) {
  const StringList custom_names = experiment.get_custom_metric_names();
  StringList names = {experiment.objective};
  for (const Constraint& constraint : experiment.constraints) names.push_back(constraint.metric);
  for (const auto& name : names) {
    const std::string key = find_metric(name, custom_names).key;
    if (run.metrics.contains(key)) continue;
    StringList sentences = {std::format("the metric `{}` cannot be read.", name)};
    append_all(sentences, run.custom_metric_errors);
    if (!run.result.is_success()) sentences.push_back(run.result.cause + ".");
    if (run.requests) append_all(sentences, run.requests->warnings);
    if (sentences.size() == 1 && contains(key, "request")) {
      sentences.push_back(
          run.requests ? std::format("{} did not report it. wrk and wrk2 print percentiles only with --latency, and "
                                     "wrk none above p99.",
                                     run.requests->source)
          : experiment.has_own_program()
              ? "The output has no summary of wrk, wrk2 or DaCapo and no HdrHistogram log: see --histogram-log and "
                "--metric."
              : "A bundled workload measures requests with --rate.");
    }
    return join(sentences, " ");
  }
  return "";
}

std::vector<Measurement> measure_cell(const Plan& plan, const ResultsDirectory& directory, const Cell& cell,
                                      const std::function<void(GcLog&&, std::size_t)>& visit_log) {
  std::vector<Measurement> runs;
  for (std::size_t repetition = 1; repetition <= cell.runs; ++repetition) {
    if (const auto result = directory.load_result(cell, repetition))
      runs.push_back(measure_run(plan, directory, cell, repetition, *result, visit_log));
  }
  return runs;
}

void check_checksums(const std::vector<Measurement*>& runs) {
  std::map<std::string, std::size_t> counts;
  for (const Measurement* run : runs) {
    if (run->result.is_success() && !run->checksum.empty()) ++counts[run->checksum];
  }
  if (counts.empty()) return;
  const auto most_common =
      *std::max_element(counts.begin(), counts.end(), [](auto& a, auto& b) { return a.second < b.second; });
  const bool is_tied =
      std::count_if(counts.begin(), counts.end(), [&](auto& entry) { return entry.second == most_common.second; }) > 1;
  for (Measurement* run : runs) {
    if (!run->result.is_success() || run->is_calibration || (!is_tied && run->checksum == most_common.first)) continue;
    run->result.status = "wrong-checksum";
    run->result.cause = std::format("it printed {}, and {}", run->checksum.empty() ? "no checksum" : run->checksum,
                                    is_tied ? "the runs are evenly split" : "most runs " + most_common.first);
  }
}

Sample collect_sample(const std::vector<Measurement>& runs, const std::string& key) {
  Sample sample;
  for (const Measurement& run : runs) {
    const auto metric = run.metrics.find(key);
    if (run.result.is_success() && metric != run.metrics.end()) sample.push_back(metric->second);
  }
  return sample;
}

}  // namespace tessera::lab
