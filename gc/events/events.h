// The events that collectors report. Collectors fill them in; listeners log and count them.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "gc/host/memory_usage.h"
#include "gc/object/header.h"
#include "regions/region.h"

namespace tessera::gc {

class JsonWriter;

// Writes a collector's own members into the event log's record. It runs after the pause, so it captures copies.
using DetailsWriter = std::function<void(JsonWriter&)>;

using AgeTable = std::array<std::size_t, Header::kMaxAge + 1>;

enum class PauseKind : std::uint8_t { kYoung, kMixed, kFull, kInitialMark, kRemark, kCleanup };

constexpr bool is_eden_collected(PauseKind kind) { return kind <= PauseKind::kFull; }

struct HeapSnapshot {
  PoolUsages pools;
  std::vector<MemoryUsage> bean_pools;  // see Collector::measure_pools; only in the snapshots of a pause
  std::array<std::size_t, regions::kRegionKindCount> region_counts{};
  std::size_t old_humongous_bytes = 0;  // part of the old pool's usage

  std::size_t get_used_bytes() const {
    return pools[kEdenPool].used + pools[kSurvivorPool].used + pools[kOldPool].used;
  }
  std::size_t get_committed_bytes() const {
    return pools[kEdenPool].committed + pools[kSurvivorPool].committed + pools[kOldPool].committed;
  }
  std::size_t get_region_count(regions::RegionKind kind) const { return region_counts[static_cast<std::size_t>(kind)]; }
  std::size_t get_humongous_count() const {
    return get_region_count(regions::RegionKind::kHumongousStart) +
           get_region_count(regions::RegionKind::kHumongousTail);
  }
};

// One letter and one digit for each region, as docs/event-log.md describes.
struct RegionMap {
  std::string kinds;
  std::string fill;
};

struct PauseState {
  HeapSnapshot heap;
  MetaspaceUsage metaspace;
  base::CpuTime cpu;
  RegionMap map;  // empty for most pauses
};

struct PauseEvent {
  struct Phase {
    const char* name;
    base::Nanos duration;
  };

  int id = 0;
  PauseKind kind = PauseKind::kYoung;
  const char* subtitle = nullptr;  // as in "Pause Young (Concurrent Start)"
  Cause cause = Cause::kNone;
  const char* debug_message = nullptr;  // a debug line, such as "Concurrent mode failure"
  base::Nanos start = 0;                // the request to stop
  base::Nanos end = 0;                  // the mutators are released
  base::Nanos time_to_safepoint = 0;
  unsigned worker_count = 1;
  std::vector<Phase> phases;
  PauseState before;
  PauseState after;

  bool evacuation_failed = false;
  std::size_t copied_bytes = 0;
  std::size_t promoted_bytes = 0;
  AgeTable ages{};
  unsigned next_tenuring_threshold = 0;
  std::size_t desired_survivor_bytes = 0;
  DetailsWriter details;

  // Such as "Pause Young (Mixed) (G1 Evacuation Pause)".
  std::string format_title() const { return format_title(cause); }
  std::string format_title(Cause shown_cause) const;
};

// The start or the end of a concurrent cycle or of one of its phases.
struct ConcurrentEvent {
  int id = 0;
  const char* name = nullptr;
  bool is_detail = false;  // logged under gc+marking, not gc
  base::Nanos start = 0;
  base::Nanos end = 0;  // 0: it has just begun
  bool is_aborted = false;
};

}  // namespace tessera::gc
