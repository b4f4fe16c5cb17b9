// Finds the request latencies among a run's files, and derives the request metrics.
#pragma once

#include "experiments/run/measurements.h"

namespace tessera::lab {

// Sets run.requests and adds to run.metrics. `epoch_offset_ms` is the Unix time at which the GC log's clock is zero.
// Throws if a file is corrupt or ambiguous.
void read_requests(const Experiment& experiment, const Workload& workload, const fs::path& run_directory,
                   double epoch_offset_ms, Measurement& run);

}  // namespace tessera::lab
