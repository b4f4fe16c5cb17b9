#include "experiments/stats/metrics.h"

#include <algorithm>
#include <numeric>

#include "experiments/stats/utilization.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// The logged values of one field of the pauses.
std::vector<double> collect_logged_values(const GcLog& log, float Pause::* field) {
  std::vector<double> values;
  for (const Pause& pause : log.pauses) {
    if (is_logged(pause.*field)) values.push_back(std::max(pause.*field, 0.0F));
  }
  return values;
}

double sum_values(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

void add_stall_metrics(const GcLog& log, MetricValues& metrics) {
  const auto add_total = [&](const char* key, StallKind kind, bool is_always_logged) {
    if (const double total_ms = log.sum_stall_ms(kind); total_ms > 0 || is_always_logged) metrics[key] = total_ms;
  };
  add_total("allocation_stalls_ms", StallKind::kAllocation, log.collector == "ZGC");
  add_total("relocation_stalls_ms", StallKind::kRelocation, false);
  add_total("pacing_stalls_ms", StallKind::kPacing, false);
  add_total("safepoint_stalls_ms", StallKind::kSafepoint, false);
}

void add_utilization_metrics(const GcLog& log, MetricValues& metrics) {
  const WaitTimeline pauses(log, WaitTimeline::Scope::kPauses);
  metrics["throughput_percent"] = 100 * pauses.compute_utilization();
  metrics["mmu_10ms_percent"] = 100 * pauses.compute_minimum_utilization(10);
  metrics["mmu_100ms_percent"] = 100 * pauses.compute_minimum_utilization(100);
  metrics["mmu_1s_percent"] = 100 * pauses.compute_minimum_utilization(1000);
  const WaitTimeline all_waits(log, WaitTimeline::Scope::kPausesAndStalls);
  metrics["net_throughput_percent"] = 100 * all_waits.compute_utilization();
  if (!metrics.contains("pacing_stalls_ms"))
    metrics["net_mmu_100ms_percent"] = 100 * all_waits.compute_minimum_utilization(100);
}

}  // namespace

const std::vector<MetricInfo>& get_builtin_metrics() {
  static const std::vector<MetricInfo> metrics = {
      {"wall_ms", "wall", "wall time", "Wall time", "ms"},
      {"cpu_ms", "cpu", "CPU time", "CPU time", "ms"},
      {"pauses", "pauses", "pauses", "Pauses", ""},
      {"total_ms", "total", "total pause", "Total pause", "ms"},
      {"p50_ms", "p50", "p50 pause", "Pause p50", "ms", false, 50},
      {"p90_ms", "p90", "p90 pause", "Pause p90", "ms", false, 90},
      {"p99_ms", "p99", "p99 pause", "Pause p99", "ms", false, 99},
      {"p999_ms", "p99.9", "p99.9 pause", "Pause p99.9", "ms", false, 99.9},
      {"max_ms", "max", "longest pause", "Longest pause", "ms"},
      {"over_goal_percent", "over", "pauses over the goal", "Pauses over goal", "%"},
      {"full_collections", "full", "full collections", "Full collections", ""},
      {"throughput_percent", "throughput", "throughput", "Throughput", "%", true},
      {"allocation_stalls_ms", "alloc-stalls", "time in allocation stalls", "Allocation stalls", "ms"},
      {"mmu_10ms_percent", "mmu10", "MMU at 10 ms", "MMU at 10 ms", "%", true},
      {"mmu_100ms_percent", "mmu100", "MMU at 100 ms", "MMU at 100 ms", "%", true},
      {"mmu_1s_percent", "mmu1000", "MMU at 1 s", "MMU at 1 s", "%", true},
      {"safepoint_max_ms", "safepoint", "longest time to safepoint", "Max time to safepoint", "ms"},
      {"safepoint_total_ms", "safepoint-total", "total time to safepoint", "Total time to safepoint", "ms"},
      {"pause_cpu_ms", "pause-cpu", "CPU time in pauses", "CPU time in pauses", "ms"},
      {"peak_rss_mb", "memory", "peak memory", "Peak memory", "MB"},
      {"allocation_mb_s", "allocation", "allocation rate", "Allocation rate", "MB/s"},
      {"promotion_mb_s", "promotion", "promotion rate", "Promotion rate", "MB/s"},
      {"stall_ms", "stall", "longest step", "Longest step", "ms"},
      {"request_p50_ms", "request-p50", "p50 request latency", "Request p50", "ms"},
      {"request_p99_ms", "request-p99", "p99 request latency", "Request p99", "ms"},
      {"request_p999_ms", "request-p99.9", "p99.9 request latency", "Request p99.9", "ms"},
      {"relocation_stalls_ms", "reloc-stalls", "time in relocation stalls", "Relocation stalls", "ms"},
      {"pacing_stalls_ms", "pacing-stalls", "time in pacing", "Pacing", "ms"},
      {"safepoint_stalls_ms", "safepoint-stalls", "safepoint time outside pauses", "Safepoints outside pauses", "ms"},
      {"net_throughput_percent", "net-throughput", "net throughput", "Net throughput", "%", true},
      {"net_mmu_100ms_percent", "net-mmu100", "net MMU at 100 ms", "Net MMU at 100 ms", "%", true},
      {"request_p90_ms", "request-p90", "p90 request latency", "Request p90", "ms"},
      {"request_p9999_ms", "request-p99.99", "p99.99 request latency", "Request p99.99", "ms"},
      {"request_max_ms", "request-max", "longest request", "Request max", "ms"},
      {"requests", "requests", "requests", "Requests", "", true},
      {"requests_per_s", "request-rate", "request rate", "Request rate", "req/s", true},
      {"cpu_per_request_ms", "cpu-per-request", "CPU time per request", "CPU per request", "ms"},
      {"request_errors", "request-errors", "failed requests", "Failed requests", ""},
      {"iteration_ms", "iteration", "DaCapo iteration time", "Iteration", "ms"},
  };
  return metrics;
}

MetricInfo find_metric(const std::string& name, const StringList& custom_metrics) {
  if (is_one_of(name, custom_metrics)) return {name, name, name, name, ""};
  StringList names = custom_metrics;
  for (const MetricInfo& metric : get_builtin_metrics()) {
    if (to_lower(name) == metric.key || to_lower(name) == metric.name) return metric;
    names.push_back(metric.name);
  }
  throw_error("unknown metric `{}`.{} The metrics are {}", name, suggest_name(name, names), join(names, ", "));
}

double compute_percentile(std::span<const double> sorted, double percent) {
  // The epsilon keeps rounding error from making 99.9% of 1000 rank 1000.
  const double rank = std::ceil(static_cast<double>(sorted.size()) * percent / 100 - 1e-7);
  return sorted[static_cast<std::size_t>(std::max(rank, 1.0)) - 1];
}

double get_min_sample_size(double percent) { return std::round(100 / (100 - percent)); }

std::vector<double> get_sorted_durations(const GcLog& log) {
  std::vector<double> durations;
  durations.reserve(log.pauses.size());
  for (const Pause& pause : log.pauses) durations.push_back(pause.duration_ms);
  std::sort(durations.begin(), durations.end());
  return durations;
}

std::vector<std::optional<double>> compute_allocation_rates(const GcLog& log) {
  std::vector<double> allocated_mb(std::max<std::size_t>(log.jvms.size(), 1) + 1);
  std::vector<double> elapsed_ms(allocated_mb.size());
  const Pause* previous = nullptr;
  for (const Pause& pause : log.pauses) {
    if (!is_logged(pause.heap.before_mb - pause.heap.after_mb)) continue;
    if (previous != nullptr && previous->jvm_index == pause.jvm_index) {
      for (const std::size_t index : {std::size_t{pause.jvm_index}, allocated_mb.size() - 1}) {
        allocated_mb[index] += std::max(pause.heap.before_mb - previous->heap.after_mb, 0.0F);
        elapsed_ms[index] += pause.start_ms - previous->start_ms;
      }
    }
    previous = &pause;
  }
  std::vector<std::optional<double>> rates(allocated_mb.size());
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (log.cycles.empty() && elapsed_ms[i] > 0) rates[i] = allocated_mb[i] * 1e3 / elapsed_ms[i];
  }
  return rates;
}

MetricValues compute_metrics(const GcLog& log, std::optional<double> goal_ms) {
  if (log.omits_pauses()) return {};
  const std::vector<double> durations = get_sorted_durations(log);
  const auto count = static_cast<double>(durations.size());
  MetricValues metrics = {
      {"pauses", count}, {"total_ms", sum_values(durations)}, {"max_ms", count > 0 ? durations.back() : 0}};
  for (const MetricInfo& metric : get_builtin_metrics()) {
    if (metric.percentile > 0) metrics[metric.key] = count > 0 ? compute_percentile(durations, metric.percentile) : 0;
  }
  metrics["full_collections"] = std::count_if(log.pauses.begin(), log.pauses.end(),
                                              [](const Pause& pause) { return pause.kind == PauseKind::kFull; });
  if (goal_ms) {
    const auto over_goal_count = durations.end() - std::upper_bound(durations.begin(), durations.end(), *goal_ms);
    metrics["over_goal_percent"] = 100.0 * over_goal_count / std::max(count, 1.0);
  }
  if (const auto safepoint_times = collect_logged_values(log, &Pause::safepoint_ms); !safepoint_times.empty()) {
    metrics["safepoint_max_ms"] = *std::max_element(safepoint_times.begin(), safepoint_times.end());
    metrics["safepoint_total_ms"] = sum_values(safepoint_times);
  }
  if (const auto cpu = collect_logged_values(log, &Pause::cpu_ms); !cpu.empty())
    metrics["pause_cpu_ms"] = sum_values(cpu);
  add_stall_metrics(log, metrics);
  if (!log.has_times()) return metrics;

  const double span_ms = log.end_ms - log.begin_ms;
  add_utilization_metrics(log, metrics);
  if (const auto rate = compute_allocation_rates(log).back()) metrics["allocation_mb_s"] = *rate;
  if (const auto promoted = collect_logged_values(log, &Pause::promoted_mb); !promoted.empty()) {
    metrics["promotion_mb_s"] = sum_values(promoted) * 1e3 / span_ms;
  }
  return metrics;
}

}  // namespace tessera::lab
