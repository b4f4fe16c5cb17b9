// The contents of a GC log, independent of the JDK and collector that wrote it.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/support/text.h"

namespace tessera::lab {

// Marks a value that the log does not contain. It is never treated as zero.
constexpr float kNotLogged = std::numeric_limits<float>::quiet_NaN();
inline bool is_logged(double value) { return !std::isnan(value); }

enum class PauseKind : std::uint8_t { kYoung, kMixed, kRemark, kCleanup, kFull, kOther };
inline std::string_view get_kind_name(PauseKind kind) {
  return std::array{"young", "mixed", "remark", "cleanup", "full", "other"}[static_cast<std::size_t>(kind)];
}

struct HeapChange {
  float before_mb = kNotLogged;
  float after_mb = kNotLogged;
  float committed_mb = kNotLogged;
};

// One outermost, finished stop-the-world record, or all the records that the log shows to be in one safepoint.
struct Pause {
  double start_ms = kNotLogged;
  double duration_ms = 0;
  HeapChange heap;
  float eden_mb = kNotLogged;
  float promoted_mb = kNotLogged;
  float safepoint_ms = kNotLogged;  // time to safepoint
  float cpu_ms = kNotLogged;
  std::uint32_t cause = 0;        // an index into GcLog::causes
  std::uint32_t jvm_index = 0;    // an index into GcLog::jvms
  std::uint32_t first_phase = 0;  // an index into GcLog::phases
  std::uint32_t phase_count = 0;
  PauseKind kind = PauseKind::kOther;
  bool starts_marking = false;
  bool evacuation_failed = false;
  bool during_marking = false;

  double get_end_ms() const { return start_ms + duration_ms; }
};

// A top-level phase of a pause.
struct PausePhase {
  std::uint32_t name = 0;  // an index into GcLog::phase_names
  float duration_ms = 0;
};

// A phase that runs concurrently with the mutators. Phases may nest.
struct ConcurrentPhase {
  double end_ms = kNotLogged;
  float duration_ms = 0;
  std::uint32_t name = 0;  // an index into GcLog::phase_names
};

// The end of a concurrent collection that reclaimed memory, as in ZGC and Shenandoah.
struct ConcurrentCycle {
  double end_ms = kNotLogged;
  HeapChange heap;
};

enum class StallKind : std::uint8_t {
  kAllocation,  // a thread waited for a concurrent collector to free memory
  kRelocation,  // a thread waited for ZGC to relocate an object
  kPacing,      // Shenandoah delayed allocating threads, at unlogged times before end_ms
  kSafepoint,   // a safepoint without a pause, or the part of a safepoint that its pause excludes
};

// Time that a mutator thread waited outside the logged pauses.
struct Stall {
  double end_ms = kNotLogged;
  double duration_ms = 0;
  StallKind kind = StallKind::kAllocation;
  // Set for a safepoint without a pause.
  float safepoint_ms = kNotLogged;  // time to safepoint
  std::uint32_t operation = 0;      // an index into GcLog::causes
};

struct JvmSummary {
  std::string collector;
  std::size_t pause_count = 0;
  double run_time_ms = kNotLogged;
};

struct GcLog {
  StringList files;  // oldest first
  std::string collector = "unknown";
  std::vector<Pause> pauses;  // chronological
  std::vector<ConcurrentCycle> cycles;
  std::vector<Stall> stalls;
  std::vector<JvmSummary> jvms;  // one element unless the file has restarts or interleaved processes
  std::vector<PausePhase> phases;
  std::vector<ConcurrentPhase> concurrent_phases;
  StringList causes;
  StringList phase_names;
  std::map<std::string, std::string> flags;  // the VM flags that the log lists

  double begin_ms = kNotLogged;
  double end_ms = kNotLogged;
  double epoch_offset_ms = kNotLogged;  // add it to a time in this log to get Unix time
  bool has_vm_start = false;            // whether the log begins at VM start-up
  bool is_clipped = false;
  bool has_tagged_gc_ids = false;  // whether a line with a gc tag has a GC id
  long first_id = -1;
  long last_id = -1;

  std::size_t unparsed_line_count = 0;
  std::size_t missing_id_count = 0;
  std::size_t dropped_message_count = 0;   // by -Xlog:async
  std::size_t unfinished_pause_count = 0;  // start records without an end record
  std::size_t clock_step_count = 0;

  const std::string& get_cause(const Pause& pause) const { return causes[pause.cause]; }
  std::span<const PausePhase> get_phases(const Pause& pause) const {
    return std::span(phases).subspan(pause.first_phase, pause.phase_count);
  }

  double sum_stall_ms(StallKind kind) const;
  // Whether the log shows collections but none of their pauses, which need other tags.
  bool omits_pauses() const { return pauses.empty() && (has_tagged_gc_ids || !cycles.empty()) && !is_clipped; }
  bool has_gc_records() const { return !pauses.empty() || has_vm_start || has_tagged_gc_ids || collector != "unknown"; }
  bool has_times() const { return is_logged(begin_ms) && end_ms > begin_ms; }
};

// Reads one file. Throws if it is not a GC log.
GcLog read_gc_log(const std::string& path);
// Reads files and archives, and merges the rotated files of one run. The JVMs in one file form one log, in which each
// JVM's times continue from the previous JVM's end.
std::vector<GcLog> read_gc_logs(const StringList& paths);

// Keeps the events that started in [begin_ms, end_ms), and makes that the log's time range.
void clip_to_window(GcLog& log, double begin_ms, double end_ms);

}  // namespace tessera::lab
