// Reads the latency summaries that wrk, wrk2, DaCapo and the Service workload print.
#pragma once

#include <optional>

#include "experiments/stats/metrics.h"
#include "experiments/stats/requests.h"
#include "experiments/support/files.h"

namespace tessera::lab {

struct LoadSummary {
  RequestLatencies requests;  // `source` is empty if there is no summary
  MetricValues metrics;       // those that do not follow from `requests`
  bool covers_window = true;  // false if requests.request_count omits earlier iterations
};

// The last summary in `output`, from the byte `offset` on.
LoadSummary read_load_summary(const fs::path& output, std::size_t offset = 0);

}  // namespace tessera::lab
