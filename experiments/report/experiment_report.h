#pragma once

#include "experiments/report/results.h"

namespace tessera::lab {

std::vector<Finding> collect_findings(const Results& results);
Document build_experiment_report(const Results& results);

}  // namespace tessera::lab
