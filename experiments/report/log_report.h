// The report on GC logs that were written outside the lab.
#pragma once

#include "experiments/logs/event_log.h"
#include "experiments/report/pause_sections.h"

namespace tessera::lab {

struct AnalyzedLog {
  PauseProfile pauses;
  MetricValues metrics;
  std::vector<Finding> findings;
  std::optional<EventLog> events;
};

// Accepts text logs and Tessera's event logs. `goal_ms` defaults to each log's MaxGCPauseMillis, if listed.
std::vector<AnalyzedLog> analyze_logs(const StringList& paths, std::optional<double> goal_ms);
Document build_log_report(const std::vector<AnalyzedLog>& logs, const std::string& command);

}  // namespace tessera::lab
