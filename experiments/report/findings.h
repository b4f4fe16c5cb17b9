// Diagnoses long or avoidable pauses in a log. Each finding has evidence and advice.
#pragma once

#include <optional>

#include "experiments/report/document.h"

namespace tessera::lab {

// `log.flags` holds the known final flag values. It contains a young size only if the user set one.
std::vector<Finding> diagnose_log(const GcLog& log, std::optional<double> goal_ms);

// Merges equal findings from several subjects.
class FindingList {
 public:
  void add_finding(const std::string& subject, const Finding& finding);
  std::vector<Finding> get_findings() const;

 private:
  std::vector<Finding> findings_;
};

}  // namespace tessera::lab
