// The subset of Tessera's event log that reports use. docs/event-log.md describes the format.
#pragma once

#include <optional>

#include "experiments/logs/gc_log.h"

namespace tessera::lab {

struct RegionSnapshot {
  std::string kinds;
  std::string fill;
};

// An old region that marking selected as a collection candidate.
struct OldRegion {
  std::size_t index = 0;
  std::size_t rank = 0;  // 1-based among the cycle's candidates; 0 if the log does not list it
  double live_mb = kNotLogged;
  double predicted_ms = kNotLogged;
};

struct PauseEvent {
  long id = 0;
  std::string title;
  Pause pause;
  std::vector<std::pair<std::string, double>> phases_ms;
  std::optional<RegionSnapshot> before;
  std::optional<RegionSnapshot> after;

  double predicted_ms = kNotLogged;
  std::string eden_bound;  // the constraint that determined the size of the collected eden
  std::string old_bound;
  std::vector<OldRegion> old_regions;
  std::size_t candidates = 0;             // selected by the marking cycle
  std::size_t examined_region_count = 0;  // by the marking cycle
  std::string candidates_bound;
};

struct EventLog {
  GcLog summary;  // the same pauses in the text logs' representation
  double region_mb = 0;
  std::size_t regions = 0;
  std::vector<PauseEvent> events;
  bool is_truncated = false;  // by the size limit or a crash
};

bool is_event_log(const std::string& path);
// Skips incomplete records. Throws if the format version is newer than kEventLogFormat.
EventLog read_event_log(const std::string& path);

}  // namespace tessera::lab
