#include "experiments/run/request_reader.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "experiments/logs/histogram_log.h"
#include "experiments/run/load_summary.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr double kNanosecondMs = 1e-6;
// A lower median suggests that the values of a histogram log are not nanoseconds.
constexpr double kMinPlausibleMedianMs = 0.01;
constexpr double kMinSustainedRateFraction = 0.95;
constexpr double kHistogramPercents[] = {50, 75, 90, 95, 99, 99.9, 99.99, 99.999, 100};
const std::map<double, std::string> kMetricKeysByPercent = {{50, "request_p50_ms"},      {90, "request_p90_ms"},
                                                            {99, "request_p99_ms"},      {99.9, "request_p999_ms"},
                                                            {99.99, "request_p9999_ms"}, {100, "request_max_ms"}};

LoadSummary summarize_histogram(const Histogram& histogram, double unit_ms) {
  if (histogram.total_count == 0) throw_error("the HdrHistogram log has no request in the measurement window");
  LoadSummary summary;
  summary.requests.source = "HdrHistogram log";
  summary.requests.request_count = histogram.total_count;
  for (const double percent : kHistogramPercents)
    summary.requests.percentiles.push_back({percent, histogram.compute_percentile(percent) * unit_ms});
  if (histogram.duration_ms > 0)
    summary.metrics["requests_per_s"] = static_cast<double>(histogram.total_count) * 1e3 / histogram.duration_ms;
  return summary;
}

// Tags distinguish operations, or service time from response time, so their histograms are never added.
const Histogram& select_histogram(const std::map<std::string, Histogram>& histograms, const std::string& tag) {
  if (histograms.contains(tag)) return histograms.at(tag);
  if (tag.empty() && histograms.size() == 1) return histograms.begin()->second;
  const auto tags = histograms | std::views::keys | std::ranges::to<StringList>();
  throw_error("the HdrHistogram log has the tags `{}`: select one with --histogram-tag", join(tags, "`, `"));
}

LoadSummary read_user_summary(const HistogramLogOptions& options, const fs::path& directory, const RunResult& result) {
  const fs::path histogram_log = directory / (options.path.empty() ? "load.txt" : "requests.hlog");
  const double begin_ms = result.started_epoch_ms + result.window_begin_ms;
  std::map<std::string, Histogram> histograms;
  if (fs::exists(histogram_log)) histograms = read_histogram_log(histogram_log, {begin_ms, begin_ms + result.wall_ms});
  if (!histograms.empty()) {
    const Histogram& histogram = select_histogram(histograms, options.tag);
    LoadSummary summary = summarize_histogram(histogram, options.unit_ms.value_or(kNanosecondMs));
    if (!options.unit_ms && histogram.compute_percentile(50) * kNanosecondMs < kMinPlausibleMedianMs) {
      throw_error("the median of the HdrHistogram log is {}, which may not be nanoseconds: specify --histogram-unit",
                  histogram.compute_percentile(50));
    }
    return summary;
  }
  if (!options.path.empty()) throw_error("the run wrote no HdrHistogram intervals to {}", options.path.string());
  LoadSummary summary = read_load_summary(directory / "load.txt");
  return summary.requests.source.empty() ? read_load_summary(directory / "output.txt", result.output_offset) : summary;
}

LoadSummary read_bundled_summary(const Workload& workload, const fs::path& directory) {
  if (workload.request_rate == 0) return read_load_summary(directory / "output.txt");
  LoadSummary summary = summarize_histogram(read_histogram_log(directory / "requests.hlog")[""], kNanosecondMs);
  if (const auto rate = summary.metrics.find("requests_per_s");
      rate != summary.metrics.end() && rate->second < workload.request_rate * kMinSustainedRateFraction) {
    summary.requests.warnings.push_back(
        std::format("The workload served {} of {} requests a second, so its latency grows with the run's length: "
                    "lower --rate.",
                    format_rounded(rate->second), format_rounded(workload.request_rate)));
  }
  return summary;
}

std::vector<SlowRequest> read_slow_requests(const fs::path& path, double epoch_offset_ms) {
  std::vector<SlowRequest> requests;
  if (!fs::exists(path)) return requests;
  bool is_header = true;
  for_each_line(path, [&](std::string_view line, bool) {
    if (std::exchange(is_header, false)) return;
    const std::size_t comma = line.find(',');
    const auto start_epoch_ms = parse_number(line.substr(0, comma));
    const auto latency_ms = parse_number(line.substr(comma + 1));
    if (comma == std::string_view::npos || !start_epoch_ms || !latency_ms)
      throw_error("{}: expected start_epoch_ms,latency_ms, got `{}`", path.filename().string(), line);
    requests.push_back({*start_epoch_ms - epoch_offset_ms, *latency_ms});
  });
  std::ranges::sort(requests, {}, &SlowRequest::start_ms);
  return requests;
}

}  // namespace

void read_requests(const Experiment& experiment, const Workload& workload, const fs::path& run_directory,
                   double epoch_offset_ms, Measurement& run) {
  LoadSummary summary = workload.bundled ? read_bundled_summary(workload, run_directory)
                                         : read_user_summary(experiment.histogram_log, run_directory, run.result);
  run.metrics.merge(summary.metrics);
  RequestLatencies& requests = summary.requests;
  if (requests.percentiles.empty() && !requests.request_count) return;
  for (const auto& [percent, latency_ms] : requests.percentiles) {
    if (kMetricKeysByPercent.contains(percent)) run.metrics[kMetricKeysByPercent.at(percent)] = latency_ms;
  }
  if (requests.request_count) {
    const auto count = static_cast<double>(*requests.request_count);
    run.metrics["requests"] = count;
    if (summary.covers_window && count > 0) run.metrics["cpu_per_request_ms"] = run.result.cpu_ms / count;
  }
  requests.slow_requests = read_slow_requests(run_directory / "slow_requests.csv", epoch_offset_ms);
  run.requests = std::move(requests);
}

}  // namespace tessera::lab
