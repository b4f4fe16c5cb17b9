// Shared by the log parsers: scanners for the values in a line, and the builder of a GcLog.
#pragma once

#include <map>
#include <string_view>

#include "experiments/logs/gc_log.h"

namespace tessera::lab {

inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Each consume_ function removes the parsed characters from `text`.
inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}
// Accepts a decimal point or a decimal comma, which depends on the VM's locale.
double consume_number(std::string_view& text);
double consume_megabytes(std::string_view& text);

// The number that follows `label`.
double parse_number_after(std::string_view text, std::string_view label);
// Removes the number at the end of the text.
double consume_trailing_number(std::string_view& text);
// Parses "6M->5M(64M)" around the index `arrow`. A parenthesized capacity or percentage may follow either size.
HeapChange parse_heap_change_at(std::string_view text, std::size_t arrow);
// Parses the first heap change after `label`.
HeapChange parse_heap_change_after(std::string_view text, std::string_view label);
// Consumes the next "(...)", which may nest as in "(System.gc())", and returns its contents.
std::string_view consume_parenthesized(std::string_view& text);
// Converts "2027-01-02T17:03:29.334+0000" to Unix time in milliseconds.
double parse_epoch_ms(std::string_view date);

// Sets pause.kind from a title such as "Young (Mixed) (G1 Evacuation Pause)", and returns the cause.
std::string_view classify_pause_title(std::string_view title, Pause& pause);

constexpr std::string_view kStoppedTimeLabel = "Total time for which application threads were stopped: ";
constexpr std::string_view kPacingTotalSuffix = "%): <total>";

struct Timestamp {
  double uptime_ms = kNotLogged;
  double epoch_ms = kNotLogged;
};

// Builds the log of one JVM.
class LogBuilder {
 public:
  // Extends the log's time range, and returns the time on the log's clock: uptime if present, otherwise Unix time.
  double record_timestamp(const Timestamp& timestamp);

  // The time on the log's clock, which is not recorded.
  double convert_timestamp(const Timestamp& timestamp) const;

  // Whether `timestamp` has an uptime that is more than `tolerance_ms` before the previous line's.
  bool is_uptime_reset(const Timestamp& timestamp, double tolerance_ms) const {
    return log.epoch_offset_ms != 0 && timestamp.uptime_ms < last_time_ms_ - tolerance_ms;
  }
  // Sets the collector, inferred from a collector-specific line, unless it is already known.
  void infer_collector(std::string_view name);
  void add_pause(Pause pause, std::string_view cause);
  // Adds a phase of the pause that is added next.
  void add_pending_phase(std::string_view name, double duration_ms);
  bool has_pending_phases() const { return log.phases.size() > first_pending_phase_; }
  void discard_pending_phases() { log.phases.resize(first_pending_phase_); }
  // Appends the pending phases to those of the last pause, which must exist.
  void assign_pending_phases();
  // Ignores a phase without a time or a duration. The log's time range is not extended.
  void add_concurrent_phase(std::string_view name, double end_ms, double duration_ms);
  // Merges the last pause into the one before it.
  void merge_last_pauses();
  // Attributes the pauses since the previous safepoint to this one, and records its remaining time as a stall.
  void add_safepoint(double end_ms, double total_ms, double time_to_safepoint_ms, std::string_view operation);
  // Parses the stopped-time line of JDK 8 to 12.
  void read_stopped_time(std::string_view message, double end_ms);
  // Parses the total of Shenandoah's pacing table: "43 of 69 ms ( 63.1%): <total>".
  void read_pacing_total(std::string_view message);
  // Returns the pause that subsequent detail lines refer to, or null.
  Pause* get_last_pause() { return log.pauses.empty() ? nullptr : &log.pauses.back(); }

  GcLog log;
  // The input lines of the first and last pause. The parser keeps line_number current.
  std::size_t line_number = 0;
  std::size_t first_pause_line = 0;
  std::size_t last_pause_line = 0;

 private:
  std::uint32_t intern_cause(std::string_view cause);
  std::uint32_t intern_phase_name(std::string_view name);

  std::map<std::string, std::uint32_t, std::less<>> cause_indices_;
  std::map<std::string, std::uint32_t, std::less<>> phase_name_indices_;
  std::uint32_t last_phase_name_ = 0;
  std::uint32_t first_pending_phase_ = 0;
  double clock_correction_ms_ = 0;
  double last_time_ms_ = kNotLogged;
  std::size_t pauses_since_safepoint_ = 0;
  bool is_marking_ = false;
};

}  // namespace tessera::lab
