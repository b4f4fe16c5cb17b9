// Charts with one point per setting.
#pragma once

#include "experiments/report/results.h"

namespace tessera::lab {

// A curve for each swept flag, and heat maps for pairs of them.
void add_sweep_charts(Document& document, const Results& results, const std::string& workload);
// Pause time against throughput, with the Pareto front.
Chart build_trade_off_chart(const Results& results, const std::string& workload);
// Every candidate that tuning tried.
Chart build_search_chart(const Results& results, const std::string& workload);

}  // namespace tessera::lab
