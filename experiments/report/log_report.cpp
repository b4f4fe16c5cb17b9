#include "experiments/report/log_report.h"

#include <format>
#include <ranges>
#include <utility>

#include "experiments/report/event_sections.h"
#include "experiments/report/findings.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxChartGroups = 12;

// The longest common prefix of `paths` that ends in a slash.
std::string find_common_directory(const StringList& paths) {
  const auto [first, last] = std::minmax_element(paths.begin(), paths.end());
  const std::string common_prefix(first->begin(),
                                  std::mismatch(first->begin(), first->end(), last->begin(), last->end()).first);
  return common_prefix.substr(0, common_prefix.rfind('/') + 1);
}

std::string format_conclusion(const std::vector<AnalyzedLog>& logs) {
  const AnalyzedLog& max_pause_log = *std::max_element(
      logs.begin(), logs.end(), [](auto& a, auto& b) { return a.pauses.max_pause_ms < b.pauses.max_pause_ms; });
  const GcLog& log = max_pause_log.pauses.log;
  if (log.pauses.empty())
    return max_pause_log.metrics.empty() ? "The pauses are not logged: use -Xlog:gc,gc+phases." : "There is no pause.";
  const Pause& max_duration_event = *std::max_element(log.pauses.begin(), log.pauses.end(),
                                                      [](auto& a, auto& b) { return a.duration_ms < b.duration_ms; });
  const std::string pause = std::format("{} ms ({}, {})", format_rounded(max_duration_event.duration_ms),
                                        get_kind_name(max_duration_event.kind), log.get_cause(max_duration_event));
  if (logs.size() > 1)
    return std::format("The longest pause in {} logs is {}, in {}.", logs.size(), pause, max_pause_log.pauses.name);
  std::string text =
      std::format("{} paused {} for {} ms in all", log.collector == "unknown" ? "The collector" : log.collector,
                  format_count(log.pauses.size(), "time"), format_rounded(max_pause_log.metrics.at("total_ms")));
  if (log.has_times())
    text += std::format(", {}% of {} s", format_rounded(100 - max_pause_log.metrics.at("throughput_percent")),
                        format_rounded((log.end_ms - log.begin_ms) / 1e3));
  text += std::format(". The longest pause is {}.", pause);
  if (log.has_times()) {
    const double stall_percent =
        max_pause_log.metrics.at("throughput_percent") - max_pause_log.metrics.at("net_throughput_percent");
    if (stall_percent >= 0.1)
      text += std::format(" Threads were stalled outside pauses for another {}% of the time.",
                          format_rounded(stall_percent));
  }
  return text;
}

Table build_metric_table(std::vector<const AnalyzedLog*> logs, bool is_primary) {
  const auto get_sort_key = [](const AnalyzedLog* log) {
    return log->metrics.empty() ? INFINITY : log->metrics.at("p99_ms");
  };
  std::stable_sort(logs.begin(), logs.end(), [&](auto* a, auto* b) { return get_sort_key(a) < get_sort_key(b); });
  std::vector<MetricInfo> metrics = get_builtin_metrics();
  std::erase_if(metrics, [&](const MetricInfo& metric) {
    return is_one_of(metric.name, {"pauses", "total", "p50", "p99", "max", "over", "full", "net-throughput",
                                   "alloc-stalls", "reloc-stalls", "pacing-stalls"}) != is_primary ||
           std::none_of(logs.begin(), logs.end(), [&](auto* log) { return log->metrics.contains(metric.key); });
  });
  Table table = {
      is_primary ? "" : "More metrics: percentiles, utilization, safepoints and rates", {"Log", "Collector"}, 2};
  for (const MetricInfo& metric : metrics) table.header.push_back(format_column_title(metric));
  if (is_primary) table.header.emplace_back("Unread lines");
  for (const AnalyzedLog* log : logs) {
    Table::Row& row = table.rows.emplace_back(Table::Row{{log->pauses.name}, {log->pauses.log.collector}});
    for (const MetricInfo& metric : metrics) {
      const auto value = log->metrics.find(metric.key);
      row.push_back({value == log->metrics.end() ? "not logged"
                                                 : format_metric(metric, value->second, log->metrics.at("pauses"))});
    }
    if (is_primary) row.push_back({std::to_string(log->pauses.log.unparsed_line_count)});
  }
  return table;
}

}  // namespace

std::vector<AnalyzedLog> analyze_logs(const StringList& paths, std::optional<double> goal_ms) {
  std::vector<AnalyzedLog> analyzed;
  const std::string directory = find_common_directory(paths);
  const auto analyze_log = [&](GcLog&& log) -> AnalyzedLog& {
    AnalyzedLog& analyzed_log = analyzed.emplace_back();
    PauseProfile& pauses = analyzed_log.pauses;
    pauses.name = log.files.back().substr(directory.size()) +
                  (log.files.size() > 1 ? std::format(" ({} files)", log.files.size()) : "");
    pauses.color = static_cast<int>((analyzed.size() - 1) % kMaxSeries);
    pauses.goal_ms =
        goal_ms || !log.flags.contains("MaxGCPauseMillis") ? goal_ms : parse_number(log.flags["MaxGCPauseMillis"]);
    analyzed_log.metrics = compute_metrics(log, pauses.goal_ms);
    analyzed_log.findings = diagnose_log(log, pauses.goal_ms);
    pauses.add_log(std::move(log));
    pauses.sort_durations();
    return analyzed_log;
  };
  StringList text_logs = paths;
  std::erase_if(text_logs, is_event_log);
  for (GcLog& log : read_gc_logs(text_logs)) analyze_log(std::move(log));
  for (const auto& path : paths) {
    if (is_one_of(path, text_logs)) continue;
    EventLog log = read_event_log(path);
    AnalyzedLog& analyzed_log = analyze_log(std::exchange(log.summary, {}));
    analyzed_log.events = std::move(log);
  }
  return analyzed;
}

Document build_log_report(const std::vector<AnalyzedLog>& logs, const std::string& command) {
  Document document = {logs.size() == 1 ? "GC log " + logs[0].pauses.name : format_count(logs.size(), "GC log")};
  std::vector<const AnalyzedLog*> log_pointers;
  FindingList findings;
  for (const AnalyzedLog& log : logs) {
    log_pointers.push_back(&log);
    for (const Finding& finding : log.findings) findings.add_finding(log.pauses.name, finding);
  }
  document.add_text(Text::kConclusion, format_conclusion(logs));
  add_metric_table(document, build_metric_table(log_pointers, true));
  document.summary_block_count = document.blocks.size();
  document.add_block(build_metric_table(log_pointers, false));
  if (logs.size() > 1)
    document.add_text(
        Text::kNote,
        "Each log is one run, so a difference between logs may be noise. tessera-lab compare repeats runs and "
        "gives intervals.");

  const std::size_t charted_count = std::min(logs.size(), kMaxChartGroups * kMaxSeries);
  Timeline timeline = {"Timeline"};
  for (const AnalyzedLog& log : logs | std::views::take(kMaxTimelineRuns)) {
    timeline.runs.push_back(build_run_timeline(log.pauses.name, log.pauses.log, log.events ? &*log.events : nullptr, {},
                                               kMaxTimelineEvents / logs.size()));
  }
  document.add_text(Text::kSection, "Pauses");
  add_timeline(document, std::move(timeline));
  for (std::size_t first = 0; first < charted_count; first += kMaxSeries) {
    std::vector<const PauseProfile*> group;
    for (std::size_t i = first; i < std::min(first + kMaxSeries, charted_count); ++i) group.push_back(&logs[i].pauses);
    const std::string subject = logs.size() == 1 ? logs[0].pauses.log.collector
                                : logs.size() <= kMaxSeries
                                    ? "All logs"
                                    : std::format("Logs {} to {}", first + 1, first + group.size());
    if (logs.size() > kMaxSeries) document.add_text(Text::kSection, subject);
    add_pause_sections(document, subject, group, kMaxTimelinePoints * group.size() / charted_count);
  }
  std::size_t event_logs = 0;
  for (const AnalyzedLog& log : logs) {
    if (log.events && event_logs++ < kMaxEventLogs)
      add_event_sections(document, logs.size() == 1 ? log.pauses.log.collector : log.pauses.name, *log.events);
  }
  document.add_text(Text::kSection, "Findings");
  if (findings.get_findings().empty()) document.add_text(Text::kNote, "None of the usual causes of long pauses shows.");
  for (const Finding& finding : findings.get_findings()) document.add_block(finding);
  document.add_text(Text::kSection, "How this was made");
  document.add_text(Text::kCode, command);
  document.add_text(Text::kNote, "tessera-lab " TESSERA_VERSION
                                 ". Throughput and rates cover the time from a log's first GC line to its last.");
  return document;
}

}  // namespace tessera::lab
