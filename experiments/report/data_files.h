// CSV and JSON output. docs/lab-formats.md lists the fields.
#pragma once

#include "experiments/report/log_report.h"
#include "experiments/report/results.h"

namespace tessera::lab {

std::string format_runs_csv(const Results& results);
std::string format_summary_csv(const Results& results);
std::string format_summary_json(const Results& results);

std::string format_logs_csv(const std::vector<AnalyzedLog>& logs);
std::string format_logs_json(const std::vector<AnalyzedLog>& logs);

}  // namespace tessera::lab
