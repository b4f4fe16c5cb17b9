// The report section that relates each run's requests, pauses and stalls in time.
#pragma once

#include <map>
#include <string>

#include "experiments/report/results.h"

namespace tessera::lab {

using EventLogsByCell = std::map<const CellResult*, EventLog>;

// The event logs of the workload's best cells, G1's first, clipped to the measurement window. Only a cell's first run
// has one.
EventLogsByCell read_event_logs(const Results& results, const std::string& workload);

// Adds the share of tail latency that overlaps GC, and the timeline of the workload's successful runs.
void add_run_timelines(Document& document, const Results& results, const std::string& workload,
                       const EventLogsByCell& event_logs);

}  // namespace tessera::lab
