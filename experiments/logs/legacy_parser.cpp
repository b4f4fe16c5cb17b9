#include "experiments/logs/legacy_parser.h"

#include <algorithm>
#include <utility>

namespace tessera::lab {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::size_t kMaxRecordBytes = 1 << 18;

std::size_t find_record(std::string_view line) {
  for (std::size_t position = line.find('['); position != kNotFound; position = line.find('[', position + 1)) {
    std::string_view remaining = line.substr(position + 1);
    if (remaining.starts_with("Full GC")) return position;
    if (!consume_prefix(remaining, "GC")) continue;
    remaining = trim(remaining);
    if (remaining.empty() || is_digit(remaining[0]) || remaining[0] == '(' || remaining[0] == '[' ||
        remaining.starts_with("--") || remaining.starts_with("pause") || remaining.starts_with("remark") ||
        remaining.starts_with("cleanup")) {
      return position;
    }
  }
  return kNotFound;
}

// Consumes "DATE: UPTIME: " from the end of `text`. Two threads may have written interleaved timestamps.
Timestamp consume_trailing_timestamp(std::string_view& text) {
  constexpr std::size_t kDateWidth = 28;
  Timestamp timestamp;
  while (text.ends_with(": ")) {
    text.remove_suffix(2);
    const double date = parse_epoch_ms(text.substr(text.size() - std::min(kDateWidth, text.size())));
    if (is_logged(date)) {
      timestamp.epoch_ms = date;
      text.remove_suffix(kDateWidth);
    } else if (const double seconds = consume_trailing_number(text); text.ends_with('#')) {
      text.remove_suffix(1);  // the number from -XX:+PrintGCID
    } else {
      timestamp.uptime_ms = std::fmax(timestamp.uptime_ms, seconds * 1e3);
    }
  }
  return timestamp;
}

// Whether a young collection's record contains a nested old collection.
bool contains_old_collection(std::string_view record) {
  for (std::size_t position = record.find("[CMS"); position != kNotFound;
       position = record.find("[CMS", position + 1)) {
    if (!record.substr(position).starts_with("[CMS-")) return true;
  }
  return contains(record, "[Tenured");
}

// A row of a class histogram, whose array class names have unbalanced brackets: "1:  116233  120895944  [B".
bool is_histogram_row(std::string_view line) {
  for (const std::string_view separator : {": ", " ", " "}) {
    line = trim(line);
    if (!is_logged(consume_number(line)) || !consume_prefix(line, separator)) return false;
  }
  return true;
}

// Parallel marks a failed scavenge with exactly two hyphens. Longer runs are the rules of embedded tables.
bool has_failed_scavenge_marker(std::string_view text) {
  const std::size_t position = text.find("--");
  return position != kNotFound && !text.substr(position).starts_with("---");
}

// Sets pause.kind and returns the cause.
std::string_view classify_pause(std::string_view top_level_text, std::string_view record, Pause& pause) {
  if (top_level_text.starts_with("GC remark") || contains(top_level_text, "CMS Final Remark") ||
      contains(record, "CMS-remark")) {
    pause.kind = PauseKind::kRemark;
    return "Remark";
  }
  if (top_level_text.starts_with("GC cleanup")) {
    pause.kind = PauseKind::kCleanup;
    return "Cleanup";
  }
  const bool is_cms_initial_mark = contains(top_level_text, "CMS Initial Mark") || contains(record, "CMS-initial-mark");
  pause.starts_marking = is_cms_initial_mark || contains(top_level_text, "(initial-mark)");
  if (is_cms_initial_mark) return "Initial Mark";

  const bool promotion_failed = contains(record, "(promotion failed)");
  pause.evacuation_failed =
      promotion_failed || contains(top_level_text, "(to-space ") || has_failed_scavenge_marker(top_level_text);
  pause.kind = top_level_text.starts_with("Full") || contains_old_collection(record) ? PauseKind::kFull
               : contains(top_level_text, "(mixed)")                                 ? PauseKind::kMixed
                                                                                     : PauseKind::kYoung;
  if (promotion_failed) return "Promotion failed";
  if (contains(record, "(concurrent mode failure)")) return "Concurrent mode failure";
  std::string_view title = top_level_text.substr(0, top_level_text.find("->"));
  const std::string_view cause = consume_parenthesized(title);
  return cause.empty() || cause == "young" || cause == "mixed" ? "not logged" : cause;
}

}  // namespace

void LegacyParser::read_line(std::string_view line) {
  builder_.line_number = ++line_number_;
  if (depth_ > 0 && is_histogram_row(line)) return;
  std::size_t position = find_record(line);
  if (depth_ > 0 && position != kNotFound) {
    // A record at the start of a line means that the open record was truncated. Only a remark nests a record.
    std::string_view prefix = line.substr(0, position);
    consume_trailing_timestamp(prefix);
    if (prefix.empty() && !contains(top_level_text_, "Final Remark")) discard_record();
  }
  while (!line.empty()) {
    if (depth_ == 0) {
      position = find_record(line);
      read_between_records(line.substr(0, position));
      if (position == kNotFound) return;
      start_ms_ = record_line_time(line.substr(0, position));
      line.remove_prefix(position);
    }
    line = extend_record(line);
  }
}

std::string_view LegacyParser::extend_record(std::string_view text) {
  std::size_t position = 0;
  do {
    const char character = text[position++];
    if (character == '[' && text.substr(position).starts_with("0x")) {
      // An address range closes with a parenthesis or a bracket.
      position = std::min(text.find_first_of(")]", position), text.size() - 1) + 1;
    } else if (character == '[') {
      ++depth_;
    } else if (character == ']') {
      --depth_;
    } else if (depth_ == 1) {
      top_level_text_ += character;
    }
  } while (depth_ > 0 && position < text.size());
  record_ += text.substr(0, position);
  if (depth_ <= 0) {
    close_record();
  } else if (record_.size() > kMaxRecordBytes) {
    discard_record();
  }
  return text.substr(position);
}

void LegacyParser::close_record() {
  std::string_view top_level_text = top_level_text_;
  // A scavenge nested in a remark has the remark's name, and appears at top level if the log starts there.
  const bool is_orphan =
      contains(top_level_text, "Final Remark") && contains(record_, "[ParNew") && !contains(record_, "CMS-remark");
  if (!top_level_text.ends_with(" secs") || is_orphan) return discard_record();
  top_level_text.remove_suffix(5);
  Pause pause;
  pause.start_ms = start_ms_;
  pause.duration_ms = consume_trailing_number(top_level_text) * 1e3;
  if (!is_logged(pause.duration_ms)) return discard_record();
  pause.heap = parse_heap_change_at(top_level_text, top_level_text.rfind("->"));
  const std::string_view cause = classify_pause(top_level_text, record_, pause);

  if (top_level_text.starts_with("GC pause")) builder_.infer_collector("G1");
  constexpr std::pair<std::string_view, std::string_view> kYoungGenerations[] = {
      {"[DefNew", "Serial"}, {"[ParNew", "ParNew"}, {"[PSYoungGen", "Parallel"}};
  for (const auto& [label, collector] : kYoungGenerations) {
    if (pause.kind != PauseKind::kYoung || !contains(record_, label)) continue;
    builder_.infer_collector(collector);
    const HeapChange young = parse_heap_change_after(record_, label);
    pause.promoted_mb = (young.before_mb - young.after_mb) - (pause.heap.before_mb - pause.heap.after_mb);
  }
  if (contains(record_, "CMS")) builder_.log.collector = "CMS";

  builder_.add_pause(pause, cause);
  depth_ = 0;
  record_.clear();
  top_level_text_.clear();
}

void LegacyParser::discard_record() {
  last_discarded_line_ = line_number_;
  ++builder_.log.unparsed_line_count;
  depth_ = 0;
  record_.clear();
  top_level_text_.clear();
}

void LegacyParser::read_between_records(std::string_view line) {
  Pause* pause = builder_.get_last_pause();
  if (pause != nullptr && line.starts_with("   [")) read_pause_phase(line.substr(4));
  line = trim(line);
  if (line.empty()) return;
  if (consume_prefix(line, "CommandLine flags: ")) {
    if (!std::exchange(is_header_repeated_, false)) {
      if (pause != nullptr) start_next_jvm();
      builder_.log.has_vm_start = true;
    }
    if (builder_.log.flags.empty()) read_flags(line);
  } else if (contains(line, "GC log file created ")) {
    is_header_repeated_ = true;
  } else if (const std::size_t label = line.find(kStoppedTimeLabel); label != kNotFound) {
    builder_.read_stopped_time(line, record_line_time(line.substr(0, label)));
  } else if (line.ends_with(kPacingTotalSuffix)) {
    builder_.read_pacing_total(line);
  } else if (line.ends_with(" ms]") || line.ends_with(", start]")) {
    const std::size_t bracket = line.rfind('[');
    if (bracket != kNotFound) read_shenandoah_record(line.substr(0, bracket), line.substr(bracket + 1));
  } else if (const std::size_t g1_bracket = line.find("[GC concurrent-"); g1_bracket != kNotFound) {
    read_concurrent_phase(line, g1_bracket);
  } else if (pause == nullptr) {
    // The end of a record whose start was truncated.
    if (contains(line, " secs]") && contains(line, "->")) ++builder_.log.unparsed_line_count;
  } else if (line.starts_with("[Times: ")) {
    pause->cpu_ms = (parse_number_after(line, "user=") + parse_number_after(line, "sys=")) * 1e3;
  } else if (line.starts_with("[Eden: ")) {
    const HeapChange eden = parse_heap_change_after(line, "Eden:");
    const HeapChange survivors = parse_heap_change_after(line, "Survivors:");
    pause->heap = parse_heap_change_after(line, "Heap:");
    pause->eden_mb = eden.before_mb;
    if (pause->kind == PauseKind::kYoung) {
      pause->promoted_mb =
          eden.before_mb + survivors.before_mb - survivors.after_mb - (pause->heap.before_mb - pause->heap.after_mb);
    }
  } else if (line.ends_with(" secs]") && contains(line, "->")) {
    ++builder_.log.unparsed_line_count;
  } else if (const std::size_t cms_bracket = line.find("[CMS-concurrent-"); cms_bracket != kNotFound) {
    read_concurrent_phase(line, cms_bracket);
  }
}

// G1 lists the phases after the pause's record: "Parallel Time: 3.4 ms, GC Workers: 2]".
void LegacyParser::read_pause_phase(std::string_view line) {
  const std::string_view name = line.substr(0, line.find(": "));
  line.remove_prefix(std::min(name.size() + 2, line.size()));
  const double duration_ms = consume_number(line);
  // Phases after a discarded record do not belong to the last pause.
  if (!line.starts_with(" ms") || last_discarded_line_ > builder_.last_pause_line) return;
  builder_.add_pending_phase(name, duration_ms);
  builder_.assign_pending_phases();
}

// "[GC concurrent-mark-end, 0.011 secs]", or "[CMS-concurrent-mark: 0.008/0.009 secs]" with the elapsed time last.
void LegacyParser::read_concurrent_phase(std::string_view line, std::size_t bracket) {
  const std::size_t unit = line.find(" secs]", bracket);
  if (unit == kNotFound) return;
  std::string_view prefix = line.substr(0, bracket);
  std::string_view record = line.substr(bracket + 1, unit - bracket - 1);
  const double duration_ms = consume_trailing_number(record) * 1e3;
  consume_prefix(record, "GC ");
  std::string_view name = record.substr(0, record.find_first_of(",:"));
  if (name.ends_with("-end")) name.remove_suffix(4);
  builder_.add_concurrent_phase(name, builder_.convert_timestamp(consume_trailing_timestamp(prefix)), duration_ms);
}

void LegacyParser::read_flags(std::string_view flags) {
  GcLog& log = builder_.log;
  for (std::string_view flag : split(flags, ' ')) {
    if (!consume_prefix(flag, "-XX:")) continue;
    if (consume_prefix(flag, "+")) {
      log.flags[std::string(flag)] = "true";
    } else if (const std::size_t equals = flag.find('='); equals != kNotFound) {
      log.flags[std::string(flag.substr(0, equals))] = flag.substr(equals + 1);
    }
  }
  // CMS is tested before ParNew, which it implies.
  constexpr std::pair<const char*, std::string_view> kSelectors[] = {{"UseG1GC", "G1"},
                                                                     {"UseConcMarkSweepGC", "CMS"},
                                                                     {"UseParNewGC", "ParNew"},
                                                                     {"UseSerialGC", "Serial"},
                                                                     {"UseShenandoahGC", "Shenandoah"},
                                                                     {"UseParallelGC", "Parallel"},
                                                                     {"UseParallelOldGC", "Parallel"}};
  for (const auto& [flag, collector] : kSelectors) {
    if (log.flags.contains(flag)) builder_.infer_collector(collector);
  }
}

// Shenandoah writes one line per phase. Its timestamp is the phase's start, unless a "start" line preceded it.
void LegacyParser::read_shenandoah_record(std::string_view prefix, std::string_view record) {
  const bool is_pause = consume_prefix(record, "Pause ");
  if (!is_pause && !record.starts_with("Concurrent ")) return;
  const double time_ms = record_line_time(prefix);
  const bool has_start_line = std::exchange(is_after_start_line_, record.ends_with(", start]"));
  if (is_after_start_line_) return;
  record.remove_suffix(4);
  const double duration_ms = consume_trailing_number(record);
  if (!is_logged(duration_ms) || !record.ends_with(", ")) return;
  record.remove_suffix(2);
  const double start_ms = has_start_line ? time_ms - duration_ms : time_ms;
  const std::size_t arrow = record.find("->");
  const HeapChange heap = parse_heap_change_at(record, arrow);
  const std::string_view title = record.substr(0, arrow == kNotFound ? arrow : record.rfind(' ', arrow));
  if (is_pause) {
    builder_.infer_collector("Shenandoah");
    Pause pause = {.start_ms = start_ms, .duration_ms = duration_ms, .heap = heap};
    const std::string_view cause = classify_pause_title(title, pause);
    return builder_.add_pause(pause, cause);
  }
  builder_.add_concurrent_phase(title, start_ms + duration_ms, duration_ms);
  if (record.starts_with("Concurrent cleanup") && is_logged(heap.after_mb))
    builder_.log.cycles.push_back({start_ms + duration_ms, heap});
}

// Records the timestamp at the end of `prefix`. Without a header, only a reset of the uptime shows a restart.
double LegacyParser::record_line_time(std::string_view prefix) {
  constexpr double kMaxLineDelayMs = 10;
  const Timestamp timestamp = consume_trailing_timestamp(prefix);
  if (!builder_.log.pauses.empty() && builder_.is_uptime_reset(timestamp, kMaxLineDelayMs)) start_next_jvm();
  if (builder_.log.has_vm_start && !is_logged(builder_.log.begin_ms) && is_logged(timestamp.uptime_ms))
    builder_.record_timestamp({.uptime_ms = 0});
  return builder_.record_timestamp(timestamp);
}

void LegacyParser::start_next_jvm() {
  finished_jvms_.push_back(std::exchange(builder_, {}));
  builder_.line_number = line_number_;
}

std::vector<LogBuilder> LegacyParser::finish_logs() {
  if (depth_ > 0) discard_record();
  start_next_jvm();
  return std::move(finished_jvms_);
}

}  // namespace tessera::lab
