// The request latencies of one run, independent of the program or load generator that measured them.
//
// A run's directory stores them as their source wrote them:
//   load.txt, output.txt   the summary that wrk, wrk2 or DaCapo printed
//   requests.hlog          an HdrHistogram interval log
//   slow_requests.csv      a header `start_epoch_ms,latency_ms`, then one row per slow request
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tessera::lab {

struct SlowRequest {
  double start_ms = 0;    // the scheduled start, on the clock of the run's GcLog
  double latency_ms = 0;  // from the scheduled start, so it includes queueing

  double get_end_ms() const { return start_ms + latency_ms; }
};

struct LatencyPercentile {
  double percent = 0;  // 100 is the maximum
  double latency_ms = 0;
};

struct RequestLatencies {
  std::string source;  // such as "wrk" or "HdrHistogram log"
  std::optional<std::uint64_t> request_count;
  std::vector<LatencyPercentile> percentiles;  // ascending; only those that the source reports
  // The slowest requests, ordered by start_ms: no request that is omitted was slower than one that is listed. A bundled
  // workload lists its slowest 1%. Empty if the source does not report single requests, as wrk does not.
  std::vector<SlowRequest> slow_requests;
  std::vector<std::string> warnings;  // sentences on why the latencies may mislead, such as failed requests
};

}  // namespace tessera::lab
