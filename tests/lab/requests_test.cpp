#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "experiments/logs/histogram_log.h"
#include "experiments/run/request_reader.h"
#include "experiments/support/output_patterns.h"
#include "tests/lab/test_support.h"

namespace tessera::lab {
namespace {

constexpr double kSampleEpochMs = 1.8e12;  // the start time of tagged.hlog

fs::path get_sample_path(const std::string& name) { return fs::path(__FILE__).parent_path() / "load_outputs" / name; }

// Reads `output` as that of a load command which ran for the second interval of tagged.hlog.
Measurement measure_load_output(const std::string& output, ExperimentOptions options = {}) {
  const TemporaryDirectory directory;
  options["program"] = {"Main"};
  Measurement run;
  run.result.started_epoch_ms = kSampleEpochMs;
  run.result.window_begin_ms = 1000;
  run.result.wall_ms = 1000;
  run.result.cpu_ms = 500;
  read_requests(parse_experiment(options), {}, fs::path(directory.write_file("load.txt", output)).parent_path(), 0,
                run);
  return run;
}

void expect_metrics(const Measurement& run, const MetricValues& expected) {
  EXPECT_EQ(run.metrics.size(), expected.size());
  for (const auto& [key, value] : expected) EXPECT_NEAR(run.metrics.at(key), value, 1e-6) << key;
}

TEST(LoadOutput, ReadsWrk) {
  expect_metrics(measure_load_output(read_file(get_sample_path("wrk.txt"))), {{"request_p50_ms", 0.408},
                                                                              {"request_p90_ms", 0.731},
                                                                              {"request_p99_ms", 2.85},
                                                                              {"request_max_ms", 1050},
                                                                              {"requests", 180250},
                                                                              {"requests_per_s", 18006.99},
                                                                              {"request_errors", 0},
                                                                              {"cpu_per_request_ms", 500.0 / 180250}});
}

TEST(LoadOutput, ReadsCorrectedLatencyAndErrorsOfWrk2) {
  const Measurement run = measure_load_output(read_file(get_sample_path("wrk2.txt")));
  expect_metrics(run, {{"request_p50_ms", 0.94},
                       {"request_p90_ms", 1.8},
                       {"request_p99_ms", 22.5},
                       {"request_p999_ms", 1250},
                       {"request_p9999_ms", 12000},
                       {"request_max_ms", 61200},
                       {"requests", 59980},
                       {"requests_per_s", 1999.33},
                       {"request_errors", 7},
                       {"cpu_per_request_ms", 500.0 / 59980}});
  EXPECT_CONTAINS(join(run.requests.value_or(RequestLatencies{}).warnings, " "), "wrk2 counted 2 timeouts");
}

TEST(LoadOutput, IgnoresColorsAndContainerPrefixes) {
  std::string output;
  for (const auto& line : split(read_file(get_sample_path("wrk2.txt")), '\n'))
    output += "wrk-1 | \033[1m" + line + "\033[0m\n";
  EXPECT_EQ(measure_load_output(output).metrics.at("request_p99_ms"), 22.5);
}

TEST(LoadOutput, UsesOnlyTheLastOfSeveralSummaries) {
  const Measurement run =
      measure_load_output(read_file(get_sample_path("wrk2.txt")) + read_file(get_sample_path("wrk.txt")));
  EXPECT_EQ(run.metrics.at("request_p99_ms"), 2.85);
  EXPECT_FALSE(run.metrics.contains("request_p999_ms"));
  EXPECT_FALSE(run.metrics.contains("cpu_per_request_ms"));
}

TEST(LoadOutput, HasNoLatencyWithoutCompletedRequests) {
  std::string output = read_file(get_sample_path("wrk.txt"));
  output.replace(output.find("180250"), 6, "0");
  EXPECT_FALSE(measure_load_output(output).metrics.contains("request_p99_ms"));
}

TEST(LoadOutput, ReadsMeteredLatencyOfTimedDaCapoIteration) {
  const std::string output = read_file(get_sample_path("dacapo.txt"));
  expect_metrics(measure_load_output(output), {{"request_p50_ms", 0.25},
                                               {"request_p90_ms", 1.5},
                                               {"request_p99_ms", 12},
                                               {"request_p999_ms", 24},
                                               {"request_p9999_ms", 29},
                                               {"request_max_ms", 32},
                                               {"requests", 100000},
                                               {"requests_per_s", 25000},
                                               {"iteration_ms", 4200}});
  expect_metrics(measure_load_output(output.substr(0, output.find("PASSED"))), {});
  expect_metrics(measure_load_output("===== DaCapo 23.9 h2 PASSED in 70 msec =====\n"
                                     "===== DaCapo simple tail latency: 99% 1000 usec =====\n"
                                     "===== DaCapo metered tail latency: 99% 2000 usec =====\n"),
                 {{"iteration_ms", 70}, {"request_p99_ms", 2}});
}

// The expected values are those that HdrHistogram for Java computes.
TEST(HistogramLog, DecodesLikeTheReferenceLibrary) {
  const auto histograms = read_histogram_log(get_sample_path("tagged.hlog"));
  EXPECT_EQ(histograms.at("read").total_count, 2000U);
  EXPECT_EQ(histograms.at("read").compute_percentile(25), 50003967);
  EXPECT_EQ(histograms.at("read").compute_percentile(100), 500170751);
  EXPECT_EQ(histograms.at("write").compute_percentile(50), 3506175);
  EXPECT_EQ(histograms.at("write").compute_percentile(99), 6946815);
}

TEST(HistogramLog, ExcludesWarmupIntervalsAndAppliesUnit) {
  const std::string log = read_file(get_sample_path("tagged.hlog"));
  const Measurement run = measure_load_output(log, {{"histogram-tag", {"read"}}});
  EXPECT_NEAR(run.metrics.at("request_p99_ms"), 99, 0.1);
  EXPECT_EQ(run.metrics.at("requests_per_s"), 1000);
  EXPECT_NEAR(
      measure_load_output(log, {{"histogram-tag", {"read"}}, {"histogram-unit", {"us"}}}).metrics.at("request_p99_ms"),
      99e3, 100);
}

TEST(HistogramLog, RejectsAmbiguousOrCorruptLogs) {
  const std::string log = read_file(get_sample_path("tagged.hlog"));
  const auto read_error = [](const std::string& text, const ExperimentOptions& options = {}) {
    return capture_error([&] { measure_load_output(text, options); });
  };
  EXPECT_CONTAINS(read_error(log), "tags `read`, `write`: select one with --histogram-tag");
  EXPECT_CONTAINS(read_error(log, {{"histogram-tag", {"write"}}}), "no request in the measurement window");
  EXPECT_CONTAINS(read_error(log.substr(0, log.size() - 12)), "load.txt, line 7: the histogram is truncated");
  EXPECT_CONTAINS(read_error("0.0,1.0,2.0,HISTIgAAAAAA\n"), "V2 encoding");
  EXPECT_CONTAINS(read_error("0.0;1.0;2.0;HISTFAAAAAAA\n"), "expected START,LENGTH,MAX,HISTOGRAM");
  EXPECT_CONTAINS(read_error("", {{"histogram-log", {"x.hlog"}}}), "wrote no HdrHistogram intervals to x.hlog");
}

TEST(CustomMetrics, ConvertUnits) {
  const std::pair<const char*, double> cases[] = {
      {"408us", 0.408},       {"2.85ms", 2.85}, {"1.5 s", 1500},  {"1.02m", 61200},
      {"1,500.5 µs", 1.5005}, {"512KB", 0.5},   {"2GiB/s", 2048}, {"18.12k", 18120},
      {"99.5%", 99.5},        {"1e3", 1000},    {"-4", -4}};
  for (const auto& [text, expected] : cases)
    EXPECT_NEAR(parse_printed_quantity(text).value_or(0), expected, 1e-9) << text;
  for (const char* text : {"512m", "3 apples", "1,234ms", "-nanus", ""})
    EXPECT_EQ(parse_printed_quantity(text), std::nullopt) << text;
}

TEST(CustomMetrics, CaptureUnitUnlessThePatternRequiresIt) {
  const std::pair<const char*, const char*> cases[] = {{R"(50%\s+(\S+))", "408.00us"},
                                                       {R"(50%\s+([\d.]+))", "408.00us"},
                                                       {R"(50%\s+([\d.]+)(?:us|ms)$)", "408.00us"},
                                                       {R"(50%\s+([\d.]+)us)", "408.00"},
                                                       {R"((\d+) requests)", "180250"}};
  for (const auto& [pattern, expected] : cases)
    EXPECT_EQ(find_last_matches(get_sample_path("wrk.txt"), {pattern}, 0, UnitCapture::kOn)[pattern], expected);
}

}  // namespace
}  // namespace tessera::lab
