// Report sections from Tessera's event log: region maps, pause phases and policy decisions.
#pragma once

#include "experiments/logs/event_log.h"
#include "experiments/report/document.h"

namespace tessera::lab {

// The maximum number of event logs in one report.
constexpr std::size_t kMaxEventLogs = 8;

// The maps before and after each of the `events` that has them.
RegionMap build_region_map(const EventLog& log, const std::vector<const PauseEvent*>& events);
// The pauses with maps, downsampled so that the maps take at most about `max_bytes`.
std::vector<const PauseEvent*> select_mapped_events(const EventLog& log, std::size_t max_bytes);

void add_event_sections(Document& document, const std::string& subject, const EventLog& log);

}  // namespace tessera::lab
