// Reads HdrHistogram interval logs of integer histograms in the V2 encoding.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "experiments/support/files.h"

namespace tessera::lab {

// The sum of a log's intervals. The format does not state the unit of the values.
struct Histogram {
  std::map<double, std::uint64_t> counts;  // by the highest value of each bucket
  std::uint64_t total_count = 0;
  double duration_ms = 0;
  double end_epoch_ms = INFINITY;  // of the last interval; infinite if the log has no Unix times

  // The nearest-rank percentile. Requires total_count > 0.
  double compute_percentile(double percent) const;
};

// Selects the intervals whose midpoint is in [begin_epoch_ms, end_epoch_ms], and all whose Unix time is unknown.
struct IntervalFilter {
  double begin_epoch_ms = -INFINITY;
  double end_epoch_ms = INFINITY;
};

// The histogram of each tag; "" is the key of untagged intervals. Skips lines that are not part of a log, so the result
// is empty for any other text. Throws on an interval that is corrupt or has another encoding.
std::map<std::string, Histogram> read_histogram_log(const fs::path& path, const IntervalFilter& filter = {});

}  // namespace tessera::lab
