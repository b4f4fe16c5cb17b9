#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "experiments/stats/intervals.h"
#include "experiments/stats/metrics.h"
#include "experiments/stats/utilization.h"
#include "tests/lab/test_support.h"

namespace tessera::lab {
namespace {

TEST(Percentiles, UseNearestRank) {
  std::vector<double> values(1000);
  std::iota(values.begin(), values.end(), 1);
  EXPECT_EQ(compute_percentile(values, 50), 500);
  EXPECT_EQ(compute_percentile(values, 99), 990);
  EXPECT_EQ(compute_percentile(values, 99.9), 999);
  EXPECT_EQ(compute_percentile(std::span(values).first(7), 50), 4);
  EXPECT_EQ(compute_percentile(std::span(values).first(99), 99), 99);
  EXPECT_EQ(get_min_sample_size(99), 100);
  EXPECT_EQ(get_min_sample_size(99.9), 1000);
}

// Pauses at 90-100, 110-130 and 950-1000 ms.
GcLog build_three_pause_log() {
  return parse_log_text(
      "[0.000s][info][gc] Using Serial\n"
      "[0.100s][info][gc,heap] GC(0) Tenured: 0K(99999K)->2048K(99999K)\n"
      "[0.100s][info][gc] GC(0) Pause Young (Allocation Failure) 20M->5M(64M) 10.000ms\n"
      "[0.130s][info][gc,heap] GC(1) Tenured: 2048K(99999K)->5120K(99999K)\n"
      "[0.130s][info][gc] GC(1) Pause Young (Allocation Failure) 25M->8M(64M) 20.000ms\n"
      "[1.000s][info][gc] GC(2) Pause Full (System.gc()) 31M->4M(64M) 50.000ms\n");
}

TEST(MetricValues, MatchExpectedValues) {
  const MetricValues expected = {{"pauses", 3},
                                 {"total_ms", 80},
                                 {"p50_ms", 20},
                                 {"p90_ms", 50},
                                 {"p99_ms", 50},
                                 {"p999_ms", 50},
                                 {"max_ms", 50},
                                 {"full_collections", 1},
                                 {"over_goal_percent", 200 / 3.0},
                                 {"throughput_percent", 92},
                                 {"mmu_10ms_percent", 0},
                                 {"mmu_100ms_percent", 50},
                                 {"mmu_1s_percent", 92},
                                 {"net_throughput_percent", 92},
                                 {"net_mmu_100ms_percent", 50},
                                 {"allocation_mb_s", (20 + 23) / 0.86},
                                 {"promotion_mb_s", 5}};
  const MetricValues metrics = compute_metrics(build_three_pause_log(), 10);
  EXPECT_EQ(metrics.size(), expected.size());
  for (const auto& [key, value] : expected) EXPECT_NEAR(metrics.at(key), value, 1e-6) << key;
}

TEST(MetricValues, CoverOnlyTheWindow) {
  GcLog log = build_three_pause_log();
  clip_to_window(log, 105, 505);
  const MetricValues metrics = compute_metrics(log, {});
  EXPECT_EQ(metrics.at("pauses"), 1);
  EXPECT_NEAR(metrics.at("throughput_percent"), 95, 1e-9);
}

TEST(Utilization, MatchesBruteForceSearch) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 300; ++trial) {
    GcLog log;
    std::vector<int> paused;  // for each millisecond
    for (unsigned i = random() % 12; i > 0; --i) {
      paused.resize(paused.size() + random() % 30, 0);
      Pause& pause = log.pauses.emplace_back();
      pause.start_ms = paused.size();
      pause.duration_ms = 1 + random() % 15;
      paused.resize(static_cast<std::size_t>(pause.get_end_ms()), 1);
    }
    paused.resize(paused.size() + 1 + random() % 30, 0);
    log.begin_ms = 0;
    log.end_ms = paused.size();
    const std::size_t window = 1 + random() % paused.size();
    int max_paused_ms = 0;
    for (auto window_start = paused.begin(); window_start + window <= paused.end(); ++window_start)
      max_paused_ms = std::max(max_paused_ms, std::accumulate(window_start, window_start + window, 0));
    EXPECT_NEAR(WaitTimeline(log, WaitTimeline::Scope::kPauses).compute_minimum_utilization(window),
                1 - static_cast<double>(max_paused_ms) / window, 1e-9);
  }
}

TEST(Intervals, MatchStudentTQuantiles) {
  const Estimate estimate = estimate_mean({10, 12, 14, 16, 18});  // t = 2.7764 for four degrees of freedom
  EXPECT_DOUBLE_EQ(estimate.value, 14);
  EXPECT_NEAR(estimate.high - 14, 2.7764 * std::sqrt(2), 1e-4);
  EXPECT_FALSE(estimate_mean({3}).has_interval);
}

// The bounds come from integrating the density of t numerically.
TEST(Intervals, MatchNumericallyIntegratedRatioBounds) {
  const SamplePair first = {{9, 10, 11}, {18, 20, 22, 24}};
  const Estimate single_pair = *estimate_ratio({first});
  EXPECT_NEAR(single_pair.value, 10 / 21.0, 1e-12);
  EXPECT_NEAR(single_pair.low, 0.3829, 1e-4);
  EXPECT_NEAR(single_pair.high, 0.5922, 1e-4);
  const Estimate two_pairs = *estimate_ratio({first, {{40, 44}, {5, 6, 4}}});
  EXPECT_NEAR(two_pairs.value, 2, 1e-12);
  EXPECT_NEAR(two_pairs.low, 1.6467, 1e-4);
  EXPECT_NEAR(two_pairs.high, 2.4291, 1e-4);
  EXPECT_FALSE(estimate_ratio({{{1, 2}, {0, 0}}}));
  EXPECT_FALSE(estimate_ratio({{{1}, {100}}})->differs_significantly_from(1));
}

TEST(Intervals, HaveFivePercentFalsePositiveRate) {
  std::mt19937 random(3);
  std::lognormal_distribution<double> run(3, 0.2);
  int false_positive_count = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    SamplePair pair = {Sample(5), Sample(5)};
    for (Sample* sample : {&pair.treatment, &pair.baseline})
      std::generate(sample->begin(), sample->end(), [&] { return run(random); });
    false_positive_count += estimate_ratio({pair})->differs_significantly_from(1) ? 1 : 0;
  }
  EXPECT_NEAR(false_positive_count, 100, 35);
}

}  // namespace
}  // namespace tessera::lab
