#include "experiments/logs/log_builder.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace tessera::lab {
namespace {

bool is_decimal_mark(char character) { return character == '.' || character == ','; }

// Returns the start index of the number that ends at `end`.
std::size_t find_number_start(std::string_view text, std::size_t end) {
  while (end > 0 &&
         (is_digit(text[end - 1]) || (end > 1 && is_decimal_mark(text[end - 1]) && is_digit(text[end - 2])))) {
    --end;
  }
  return end;
}

std::uint32_t intern_name(std::string_view name, StringList& names,
                          std::map<std::string, std::uint32_t, std::less<>>& indices) {
  auto entry = indices.find(name);
  if (entry == indices.end()) {
    entry = indices.emplace(name, names.size()).first;
    names.emplace_back(name);
  }
  return entry->second;
}

}  // namespace

double consume_number(std::string_view& text) {
  constexpr std::size_t kMaxDigits = 20;
  std::size_t position = 0;
  double digits = 0;
  double divisor = 1;
  for (; position < text.size() && is_digit(text[position]); ++position) digits = digits * 10 + (text[position] - '0');
  if (position > 0 && position + 1 < text.size() && is_decimal_mark(text[position]) && is_digit(text[position + 1])) {
    for (++position; position < text.size() && is_digit(text[position]); ++position, divisor *= 10)
      digits = digits * 10 + (text[position] - '0');
  }
  text.remove_prefix(position);
  return position == 0 || position > kMaxDigits ? kNotLogged : digits / divisor;
}

double consume_megabytes(std::string_view& text) {
  const double number = consume_number(text);
  if (consume_prefix(text, "M")) return number;
  if (consume_prefix(text, "K")) return number / 1024;
  if (consume_prefix(text, "G")) return number * 1024;
  return consume_prefix(text, "B") ? number / (1024 * 1024) : kNotLogged;
}

double parse_number_after(std::string_view text, std::string_view label) {
  const std::size_t position = text.find(label);
  if (position == std::string_view::npos) return kNotLogged;
  text.remove_prefix(position + label.size());
  return consume_number(text);
}

double consume_trailing_number(std::string_view& text) {
  const std::size_t start = find_number_start(text, text.size());
  std::string_view number = text.substr(start);
  text = text.substr(0, start);
  return consume_number(number);
}

HeapChange parse_heap_change_at(std::string_view text, std::size_t arrow) {
  if (arrow == std::string_view::npos || arrow < 2) return {};
  const std::size_t unit_end = text[arrow - 1] == ')' ? text.rfind('(', arrow) : arrow;
  if (unit_end == std::string_view::npos || unit_end == 0) return {};
  std::string_view before = text.substr(find_number_start(text, unit_end - 1));
  std::string_view after = text.substr(arrow + 2);
  HeapChange change;
  change.before_mb = consume_megabytes(before);
  change.after_mb = consume_megabytes(after);
  if (consume_prefix(after, "(")) change.committed_mb = consume_megabytes(after);
  return change;
}

HeapChange parse_heap_change_after(std::string_view text, std::string_view label) {
  return parse_heap_change_at(text, text.find("->", text.find(label)));
}

std::string_view consume_parenthesized(std::string_view& text) {
  const std::size_t open = text.find('(');
  int depth = 0;
  for (std::size_t position = open; position < text.size(); ++position) {
    depth += static_cast<int>(text[position] == '(') - static_cast<int>(text[position] == ')');
    if (depth == 0) {
      const std::string_view inside = text.substr(open + 1, position - open - 1);
      text.remove_prefix(position + 1);
      return inside;
    }
  }
  text = {};
  return {};
}

double parse_epoch_ms(std::string_view date) {
  constexpr std::string_view kDatePattern = "0000-00-00T00:00:00.000+0000";
  if (date.size() != kDatePattern.size()) return kNotLogged;
  for (std::size_t i = 0; i < kDatePattern.size(); ++i) {
    if ((kDatePattern[i] == '0') != is_digit(date[i])) return kNotLogged;
  }
  const auto parse_field = [&](std::size_t position, std::size_t width) {
    std::string_view digits = date.substr(position, width);
    return static_cast<int>(consume_number(digits));
  };
  const std::chrono::sys_days day = std::chrono::year(parse_field(0, 4)) / parse_field(5, 2) / parse_field(8, 2);
  const int zone_minutes = (date[23] == '-' ? -1 : 1) * (parse_field(24, 2) * 60 + parse_field(26, 2));
  const double minutes =
      (day.time_since_epoch().count() * 24.0 + parse_field(11, 2)) * 60 + parse_field(14, 2) - zone_minutes;
  return (minutes * 60 + parse_field(17, 2)) * 1000 + parse_field(20, 3);
}

std::string_view classify_pause_title(std::string_view title, Pause& pause) {
  const std::string_view name = trim(title.substr(0, title.find('(')));
  std::string_view cause;
  if (name == "Young" || name == "Incremental GC") pause.kind = PauseKind::kYoung;
  if (name == "Mixed") pause.kind = PauseKind::kMixed;
  if (name == "Remark") pause.kind = PauseKind::kRemark;
  if (name == "Cleanup") pause.kind = PauseKind::kCleanup;
  if (name == "Full" || name == "Full GC" || name == "Degenerated GC") pause.kind = PauseKind::kFull;
  pause.starts_marking = name == "Initial Mark";
  while (!title.empty()) {
    const std::string_view part = consume_parenthesized(title);
    if (part == "Mixed") {
      pause.kind = PauseKind::kMixed;
    } else if (part == "Concurrent Start") {
      pause.starts_marking = true;
    } else if (part.starts_with("Evacuation Failure")) {
      pause.evacuation_failed = true;
    } else if (cause.empty() && part != "Normal" && part != "Prepare Mixed" && part != "Concurrent End") {
      cause = part;
    }
  }
  if (name == "Initial Mark" && !cause.empty()) pause.kind = PauseKind::kYoung;  // G1 in JDK 9 and 10
  return cause.empty() || pause.kind == PauseKind::kOther || name == "Degenerated GC" ? name : cause;
}

double LogBuilder::convert_timestamp(const Timestamp& timestamp) const {
  const bool uses_wall_clock = log.epoch_offset_ms == 0;
  // A line that lost its uptime, through truncation or interleaved output, has no time on the uptime clock.
  if (!is_logged(timestamp.uptime_ms) && is_logged(log.begin_ms) && !uses_wall_clock) return kNotLogged;
  return is_logged(timestamp.uptime_ms) && !uses_wall_clock ? timestamp.uptime_ms
                                                            : timestamp.epoch_ms + clock_correction_ms_;
}

double LogBuilder::record_timestamp(const Timestamp& timestamp) {
  constexpr double kMinClockStepMs = 1000;
  const bool uses_wall_clock = log.epoch_offset_ms == 0;
  double time = convert_timestamp(timestamp);
  if (uses_wall_clock && time < last_time_ms_ - kMinClockStepMs) {
    ++log.clock_step_count;
    clock_correction_ms_ += log.end_ms - time;
    time = log.end_ms;
  }
  if (is_logged(time)) last_time_ms_ = time;
  if (!is_logged(log.epoch_offset_ms)) log.epoch_offset_ms = timestamp.epoch_ms - time;
  log.begin_ms = std::fmin(log.begin_ms, time);
  log.end_ms = std::fmax(log.end_ms, time);
  return time;
}

void LogBuilder::infer_collector(std::string_view name) {
  if (log.collector == "unknown") log.collector = name;
}

std::uint32_t LogBuilder::intern_cause(std::string_view cause) {
  return intern_name(cause, log.causes, cause_indices_);
}

// Phases repeat in the same order, so the successor of the previous name usually saves the map lookup.
std::uint32_t LogBuilder::intern_phase_name(std::string_view name) {
  if (++last_phase_name_ >= log.phase_names.size() || log.phase_names[last_phase_name_] != name)
    last_phase_name_ = intern_name(name, log.phase_names, phase_name_indices_);
  return last_phase_name_;
}

void LogBuilder::add_pending_phase(std::string_view name, double duration_ms) {
  if (is_logged(duration_ms)) log.phases.push_back({intern_phase_name(name), static_cast<float>(duration_ms)});
}

void LogBuilder::assign_pending_phases() {
  Pause& pause = log.pauses.back();
  first_pending_phase_ = log.phases.size();
  pause.phase_count = first_pending_phase_ - pause.first_phase;
}

void LogBuilder::add_concurrent_phase(std::string_view name, double end_ms, double duration_ms) {
  if (is_logged(end_ms) && is_logged(duration_ms))
    log.concurrent_phases.push_back({end_ms, static_cast<float>(duration_ms), intern_phase_name(name)});
}

void LogBuilder::add_pause(Pause pause, std::string_view cause) {
  pause.cause = intern_cause(cause);
  if (cause.starts_with("G1 ")) infer_collector("G1");
  if (cause == "Ergonomics") infer_collector("Parallel");

  pause.during_marking = is_marking_;
  const bool ends_marking = pause.kind == PauseKind::kFull || pause.kind == PauseKind::kCleanup ||
                            (pause.kind == PauseKind::kRemark && log.collector != "G1");
  is_marking_ = pause.starts_marking || (is_marking_ && !ends_marking);

  log.begin_ms = std::fmin(log.begin_ms, pause.start_ms);
  log.end_ms = std::fmax(log.end_ms, pause.get_end_ms());
  if (log.pauses.empty()) first_pause_line = line_number;
  last_pause_line = line_number;
  ++pauses_since_safepoint_;
  pause.first_phase = first_pending_phase_;
  log.pauses.push_back(pause);
  assign_pending_phases();
}

void LogBuilder::merge_last_pauses() {
  const Pause second = log.pauses.back();
  log.pauses.pop_back();
  Pause& merged = log.pauses.back();
  merged.duration_ms += second.duration_ms;
  merged.phase_count += second.phase_count;
  merged.cpu_ms += second.cpu_ms;
  merged.starts_marking |= second.starts_marking;
  merged.evacuation_failed |= second.evacuation_failed;
  if (is_logged(second.heap.after_mb)) {
    merged.heap.after_mb = second.heap.after_mb;
    merged.heap.committed_mb = second.heap.committed_mb;
  }
  if (merged.kind != PauseKind::kFull && second.kind != PauseKind::kYoung) {
    merged.kind = second.kind;
    merged.cause = second.cause;
  }
}

void LogBuilder::add_safepoint(double end_ms, double total_ms, double time_to_safepoint_ms,
                               std::string_view operation) {
  constexpr double kRoundingErrorMs = 0.01;
  std::size_t pause_count = std::exchange(pauses_since_safepoint_, 0);
  if (pause_count == 0) {
    if (total_ms > 0)
      log.stalls.push_back(
          {end_ms, total_ms, StallKind::kSafepoint, static_cast<float>(time_to_safepoint_ms), intern_cause(operation)});
    return;
  }
  // A pause that does not fit belongs to a safepoint whose line is missing.
  while (--pause_count > 0 &&
         log.pauses.end()[-2].duration_ms + log.pauses.back().duration_ms <= total_ms + kRoundingErrorMs) {
    merge_last_pauses();
  }
  Pause& pause = log.pauses.back();
  pause.safepoint_ms = time_to_safepoint_ms;
  if (total_ms > pause.duration_ms + kRoundingErrorMs)
    log.stalls.push_back({pause.start_ms, total_ms - pause.duration_ms, StallKind::kSafepoint});
}

void LogBuilder::read_stopped_time(std::string_view message, double end_ms) {
  add_safepoint(end_ms, parse_number_after(message, kStoppedTimeLabel) * 1e3,
                parse_number_after(message, "Stopping threads took: ") * 1e3, "operation not logged");
}

void LogBuilder::read_pacing_total(std::string_view message) {
  message = trim(message);
  const double total_ms = consume_number(message);
  if (!consume_prefix(message, " of ")) return;
  message = trim(message);
  // The total is summed over the threads, so it may exceed the elapsed time.
  if (const double elapsed_ms = consume_number(message); total_ms > 0 && elapsed_ms > 0)
    log.stalls.push_back({log.end_ms, std::min(total_ms, elapsed_ms), StallKind::kPacing});
}

}  // namespace tessera::lab
