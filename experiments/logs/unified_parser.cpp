#include "experiments/logs/unified_parser.h"

#include <algorithm>
#include <utility>

namespace tessera::lab {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr double kMinEpochMs = 1e11;  // 1973, or three years of uptime
constexpr long kMaxTrackedIdGaps = 64;
constexpr double kMaxLineDelayMs = 100;  // by which lines of different threads may be out of order

struct Decorators {
  Timestamp timestamp;
  std::string_view last_field;  // the tags, if the log has them
  bool is_present = false;
  double process_id = kNotLogged;  // the first field that is a plain number; the thread id if the log has no pid
};

// Parses "[...][...] " backwards from the end of `text`, because program output may precede it on the line.
Decorators parse_trailing_decorators(std::string_view text) {
  Decorators result;
  if (text.ends_with(' ')) text.remove_suffix(1);
  for (std::size_t open = 0; text.ends_with(']') && (open = text.rfind('[')) != kNotFound;
       text = text.substr(0, open)) {
    std::string_view field = text.substr(open + 1, text.size() - open - 2);
    while (field.ends_with(' ')) field.remove_suffix(1);
    if (!std::exchange(result.is_present, true)) result.last_field = field;
    if (field.empty() || !is_digit(field[0])) continue;
    if (field.size() > 10 && field[10] == 'T') {
      result.timestamp.epoch_ms = parse_epoch_ms(field);
      continue;
    }
    const double number = consume_number(field);
    if (field.empty()) {
      result.process_id = number;
      continue;
    }
    const double ms = field == "s" ? number * 1e3 : field == "ms" ? number : field == "ns" ? number / 1e6 : kNotLogged;
    double& clock = ms > kMinEpochMs ? result.timestamp.epoch_ms : result.timestamp.uptime_ms;
    // The last clock on the line has the highest resolution, but may count from system boot instead of VM start.
    if (!is_logged(clock) || ms < clock - 2) clock = ms;
  }
  return result;
}

bool is_gc_tag_set(std::string_view tags) { return tags == "gc" || tags.starts_with("gc,"); }

std::string_view lookup_builtin_collector(std::string_view name) {
  if (name == "Concurrent Mark Sweep") return "CMS";
  if (name == "The Z Garbage Collector") return "ZGC";
  if (name == "Serial GC") return "Serial";  // Native Image
  for (const std::string_view short_name : {"G1", "Serial", "Parallel", "ParNew", "Shenandoah", "Epsilon"}) {
    if (name == short_name) return short_name;
  }
  return {};
}

// ZGC logs the subphases of a pause, each with its thread's name, in the format of a pause.
bool is_zgc_subphase(std::string_view title) { return contains(title, "(VM Thread)") || contains(title, "Worker#"); }

// Returns "" unless `title` names a top-level phase of a pause. G1 indents those of an evacuation by two spaces.
std::string_view parse_pause_phase_name(std::string_view title) {
  if (consume_prefix(title, "  "))
    return !title.starts_with(' ') && title.ends_with(": ") ? title.substr(0, title.size() - 2) : "";
  title = trim(title);
  if (title.starts_with("Phase ")) return title;
  for (const std::string_view parallel_phase :
       {"Pre Compact", "Marking Phase", "Summary Phase", "Forward", "Adjust Roots", "Adjust Pointers",
        "Compaction Phase", "Post Compact"}) {
    if (title == parallel_phase) return title;
  }
  return {};
}

}  // namespace

// A line with an unknown id belongs to the newest JVM: the id may be a thread's.
void UnifiedParser::select_jvm(double process_id) {
  jvm_ = &jvms_.back();
  if (is_logged(process_id)) {
    if (const auto entry = jvms_by_process_id_.find(process_id); entry != jvms_by_process_id_.end()) {
      jvm_ = entry->second;
    } else if (!is_logged(jvm_->process_id)) {
      jvm_->process_id = process_id;
      jvms_by_process_id_[process_id] = jvm_;
    }
  }
  jvm_->builder.line_number = line_number_;
}

void UnifiedParser::start_next_jvm(double process_id) {
  jvms_.emplace_back();
  if (is_logged(process_id)) jvms_by_process_id_.erase(process_id);
  select_jvm(process_id);
}

void UnifiedParser::read_line(std::string_view line, bool is_terminated) {
  line = trim(line);
  ++line_number_;
  for (std::size_t position = line.find("GC("); position != kNotFound; position = line.find("GC(", position + 1)) {
    std::string_view message = line.substr(position + 3);
    const double id = consume_number(message);
    if (!(id < 1e15) || !consume_prefix(message, ") ")) continue;
    const Decorators decorators = parse_trailing_decorators(line.substr(0, position));
    if (has_decorators_ && !decorators.is_present) continue;  // program output that resembles a record
    has_decorators_ = decorators.is_present;
    select_jvm(decorators.process_id);
    // Without a "Using" line, a restart shows as a reset of both the GC id and the uptime.
    const GcLog& log = jvm_->builder.log;
    if (id <= log.first_id && id < log.last_id && jvm_->builder.is_uptime_reset(decorators.timestamp, kMaxLineDelayMs))
      start_next_jvm(decorators.process_id);
    jvm_->builder.log.has_tagged_gc_ids |= is_gc_tag_set(decorators.last_field);
    read_message_with_id(static_cast<long>(id), message, decorators.timestamp, is_terminated);
    return;
  }
  const bool is_truncated_at_start = jvm_->builder.log.last_id < 0 && !jvm_->builder.log.has_vm_start &&
                                     !line.starts_with('[') && line.ends_with("ms") && contains(line, "M) ");
  const bool is_truncated_at_end = !is_terminated && has_decorators_ && line.starts_with('[') && !contains(line, "] ");
  const bool is_corrupt = has_decorators_ && contains(line, " Pause ") && contains(line, "][gc") &&
                          line.ends_with("ms") && !contains(line, "][gc,stats");
  if (is_truncated_at_start || is_truncated_at_end || is_corrupt) ++jvm_->builder.log.unparsed_line_count;
  read_message_without_id(line);
}

void UnifiedParser::read_message_without_id(std::string_view line) {
  const std::size_t close = line.rfind("] ", line.find(" [0x"));
  const std::size_t start = close == kNotFound ? 0 : close + 2;
  const Decorators decorators = parse_trailing_decorators(line.substr(0, start));
  std::string_view message = line.substr(start);
  select_jvm(decorators.process_id);
  GcLog& log = jvm_->builder.log;

  if (consume_prefix(message, "Using ")) {
    const std::string_view builtin_name = lookup_builtin_collector(message);
    const bool is_custom_collector =
        decorators.last_field == "gc" && line.starts_with('[') && log.collector == "unknown";
    if (builtin_name.empty() && !is_custom_collector) return;
    if (log.has_vm_start || !log.pauses.empty() || log.last_id >= 0) start_next_jvm(decorators.process_id);
    jvm_->builder.log.has_vm_start = true;
    jvm_->builder.log.collector = builtin_name.empty() ? message : builtin_name;
    has_decorators_ = decorators.is_present;
  } else if (consume_prefix(message, "Safepoint \"")) {
    jvm_->builder.add_safepoint(
        jvm_->builder.record_timestamp(decorators.timestamp), parse_number_after(message, "Total: ") / 1e6,
        parse_number_after(message, "Reaching safepoint: ") / 1e6, message.substr(0, message.find('"')));
  } else if (message.starts_with(kStoppedTimeLabel)) {
    jvm_->builder.read_stopped_time(message, jvm_->builder.record_timestamp(decorators.timestamp));
  } else if (message.ends_with(kPacingTotalSuffix)) {
    jvm_->builder.read_pacing_total(message);
  } else if (message.ends_with(" messages dropped due to async logging")) {
    message = trim(message);
    if (const double count = consume_number(message); count < 1e15)
      log.dropped_message_count += static_cast<std::size_t>(count);
  } else if (consume_prefix(message, "Heap Max Capacity: ") || consume_prefix(message, "Max Capacity: ")) {
    if (const double heap_mb = consume_megabytes(message); heap_mb < 1e9)
      log.flags["MaxHeapSize"] = std::to_string(std::lround(heap_mb * (1 << 20)));
  } else if (consume_prefix(message, "Heap Region Size: ") || consume_prefix(message, "Heap region size: ")) {
    jvm_->region_mb = consume_megabytes(message);
    if (jvm_->region_mb < 1e6) log.flags["G1HeapRegionSize"] = std::to_string(std::lround(jvm_->region_mb * (1 << 20)));
  } else if ((message.starts_with("Allocation Stall (") || message.starts_with("Relocation Stall (")) &&
             message.ends_with("ms")) {
    const StallKind kind = message.starts_with("Allocation") ? StallKind::kAllocation : StallKind::kRelocation;
    message.remove_suffix(2);
    log.stalls.push_back(
        {jvm_->builder.record_timestamp(decorators.timestamp), std::fmax(consume_trailing_number(message), 0), kind});
  } else if (!is_gc_tag_set(decorators.last_field)) {
    return;
  }
  jvm_->builder.record_timestamp(decorators.timestamp);
}

void UnifiedParser::read_message_with_id(long id, std::string_view message, const Timestamp& timestamp,
                                         bool is_terminated) {
  record_id(id);
  const double time = jvm_->builder.record_timestamp(timestamp);
  const std::string_view generation = consume_prefix(message, "y: ") || consume_prefix(message, "Y: ") ? " (young)"
                                      : consume_prefix(message, "O: ")                                 ? " (old)"
                                                                                                       : "";
  if (!generation.empty()) jvm_->builder.infer_collector("ZGC");
  const bool has_duration = message.ends_with("ms");
  if (has_duration && message.starts_with("Concurrent ")) read_concurrent_phase(generation, message, time);
  if (consume_prefix(message, "Pause ")) {
    read_pause(id, message, time, is_terminated);
  } else if (message.starts_with("Garbage Collection (") || message.starts_with("Major Collection (") ||
             message.starts_with("Minor Collection (") || message.starts_with("Concurrent cleanup")) {
    jvm_->builder.infer_collector(message[0] == 'C' ? "Shenandoah" : "ZGC");
    const HeapChange heap = parse_heap_change_at(message, message.find("->"));
    if (is_logged(heap.after_mb)) jvm_->builder.log.cycles.push_back({time, heap});
  } else if (has_duration) {
    read_pause_phase(id, message);
  } else {
    read_detail(message);
  }
}

void UnifiedParser::read_concurrent_phase(std::string_view generation, std::string_view message, double end_ms) {
  if (is_zgc_subphase(message)) return;
  message.remove_suffix(2);
  const double duration_ms = consume_trailing_number(message);
  if (!message.ends_with(' ')) return;
  // Sizes or time stamps may follow the name.
  std::string_view name = message.substr(0, message.find_first_of("0123456789"));
  name = name.substr(0, name.find_last_not_of(" (") + 1);
  if (generation.empty()) return jvm_->builder.add_concurrent_phase(name, end_ms, duration_ms);
  jvm_->builder.add_concurrent_phase(std::string(name).append(generation), end_ms, duration_ms);
}

void UnifiedParser::read_pause_phase(long id, std::string_view message) {
  message.remove_suffix(2);
  const double duration_ms = consume_trailing_number(message);
  const std::string_view name = parse_pause_phase_name(message);
  if (name.empty()) return;
  LogBuilder& builder = jvm_->builder;
  if (std::exchange(jvm_->pending_phase_id, id) != id) {
    builder.discard_pending_phases();
  } else if (name.starts_with("Phase ") && builder.has_pending_phases()) {
    // At the debug level, a full collection logs its subphases first, with the number of the enclosing phase.
    const std::string_view number_prefix = name.substr(0, name.find(' ', std::size("Phase")));
    if (builder.log.phase_names[builder.log.phases.back().name].starts_with(number_prefix))
      builder.log.phases.pop_back();
  }
  builder.add_pending_phase(name, duration_ms);
}

void UnifiedParser::read_pause(long id, std::string_view message, double end_ms, bool is_terminated) {
  if (is_zgc_subphase(message)) return;
  const std::size_t arrow = message.find("->");
  Pause pause = jvm_->pending_pause;
  pause.duration_ms = kNotLogged;
  if (message.ends_with("ms")) {
    message.remove_suffix(2);
    pause.duration_ms = consume_trailing_number(message);
  }
  if (!is_logged(pause.duration_ms) || !message.ends_with(' ')) {
    const bool is_start_record = is_terminated && arrow == kNotFound && !message.empty() &&
                                 message.find_first_of("0123456789", message.rfind(')') + 1) == kNotFound;
    if (is_start_record) {
      ++jvm_->open_pause_count;
    } else {
      ++jvm_->builder.log.unparsed_line_count;
    }
    return;
  }
  pause.start_ms = end_ms - pause.duration_ms;
  pause.heap = parse_heap_change_at(message, arrow);
  std::string_view cause =
      classify_pause_title(message.substr(0, arrow == kNotFound ? arrow : message.rfind(' ', arrow)), pause);
  if (pause.kind != PauseKind::kYoung) pause.promoted_mb = kNotLogged;
  if (pause.kind == PauseKind::kCleanup) jvm_->builder.infer_collector("G1");
  if (cause == "Mark Start") jvm_->builder.infer_collector("ZGC");
  if (message.starts_with("Incremental GC")) jvm_->builder.infer_collector("Serial");
  if (cause == "Init Mark") jvm_->builder.infer_collector("Shenandoah");
  if (pause.kind == PauseKind::kFull && !jvm_->pending_failure_cause.empty())
    cause = std::exchange(jvm_->pending_failure_cause, {});

  Pause* inner = jvm_->builder.get_last_pause();
  if (inner != nullptr && inner->kind == PauseKind::kFull && pause.kind == PauseKind::kYoung &&
      id + 1 == jvm_->last_pause_id && pause.duration_ms >= inner->duration_ms) {
    // Early unified logs nest a full collection in the failed young collection, whose duration includes it.
    inner->start_ms = pause.start_ms;
    inner->duration_ms = pause.duration_ms;
  } else {
    if (jvm_->pending_phase_id != id) jvm_->builder.discard_pending_phases();
    jvm_->builder.add_pause(pause, cause);
  }
  jvm_->pending_pause = {};
  jvm_->last_pause_id = id;
  --jvm_->open_pause_count;
}

void UnifiedParser::read_detail(std::string_view message) {
  const std::string_view label = message.substr(0, message.find(':'));
  if (label == "Eden regions") {
    jvm_->pending_pause.eden_mb = parse_number_after(message, ": ") * jvm_->region_mb;
  } else if (label == "Old regions") {
    jvm_->pending_pause.promoted_mb =
        (parse_number_after(message, "->") - parse_number_after(message, ": ")) * jvm_->region_mb;
  } else if (label == "Tenured" || label == "ParOldGen" || label == "PSOldGen" || label == "CMS") {
    const HeapChange old = parse_heap_change_after(message, label);
    jvm_->pending_pause.promoted_mb = old.after_mb - old.before_mb;
    jvm_->builder.infer_collector(label == "Tenured" ? "Serial" : label == "CMS" ? "CMS" : "Parallel");
  } else if (label == "DefNew" || label == "ParNew" || label == "PSYoungGen") {
    jvm_->pending_pause.eden_mb = parse_heap_change_after(message, "Eden:").before_mb;
  } else if (message == "To-space exhausted") {
    jvm_->pending_pause.evacuation_failed = true;
  } else if (message == "Promotion failed") {
    jvm_->pending_pause.evacuation_failed = true;
    jvm_->pending_failure_cause = "Promotion failed";
  } else if (message == "Concurrent mode failure" || message == "Concurrent Mode Failure") {
    jvm_->pending_failure_cause = "Concurrent mode failure";
  } else if (Pause* pause = jvm_->builder.get_last_pause(); pause != nullptr && message.starts_with("User=")) {
    // CMS also writes this line for each concurrent phase, after the pause's line.
    if (!is_logged(pause->cpu_ms))
      pause->cpu_ms = (parse_number_after(message, "=") + parse_number_after(message, "Sys=")) * 1e3;
  }
}

void UnifiedParser::record_id(long id) {
  GcLog& log = jvm_->builder.log;
  if (log.first_id < 0) log.first_id = id;
  if (log.last_id >= 0 && id > log.last_id + 1) {
    log.missing_id_count += id - log.last_id - 1;
    for (long gap = std::max(log.last_id + 1, id - kMaxTrackedIdGaps); gap < id; ++gap) jvm_->skipped_ids.insert(gap);
    jvm_->skipped_ids.erase(jvm_->skipped_ids.begin(), jvm_->skipped_ids.lower_bound(id - kMaxTrackedIdGaps));
  }
  log.missing_id_count -= jvm_->skipped_ids.erase(id);
  log.last_id = std::max(log.last_id, id);
}

std::vector<LogBuilder> UnifiedParser::finish_logs() {
  std::vector<LogBuilder> builders;
  for (JvmState& jvm : jvms_) {
    jvm.builder.log.unfinished_pause_count = std::max(jvm.open_pause_count, 0L);
    builders.push_back(std::move(jvm.builder));
  }
  return builders;
}

}  // namespace tessera::lab
