#include "experiments/logs/gc_log.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "experiments/logs/log_parser.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// The common name of a rotated log's files: gc.log for gc.log.3.gz or gc.log.0.current.
std::string_view get_rotation_stem(std::string_view path) {
  for (const std::string_view suffix : {".gz", ".bz2", ".xz", ".zst", ".current"}) {
    if (path.ends_with(suffix)) path.remove_suffix(suffix.size());
  }
  const std::size_t dot = path.find_last_not_of("0123456789");
  return dot != std::string_view::npos && dot + 1 < path.size() && path[dot] == '.' ? path.substr(0, dot) : path;
}

// File numbers are reused cyclically, so the order comes from timestamps or GC ids.
double get_start_order_key(const GcLog& log) {
  if (is_logged(log.epoch_offset_ms)) return log.begin_ms + log.epoch_offset_ms;
  return is_logged(log.begin_ms) ? log.begin_ms : static_cast<double>(log.first_id);
}

// JDK 8 repeats its header in every rotated file, so such a file begins at its first pause.
void ignore_repeated_header(ParsedFile& file) {
  GcLog& log = file.jvm_logs.front();
  if (log.first_id >= 0 || log.pauses.empty() || file.name == get_rotation_stem(file.name)) return;
  log.begin_ms = log.pauses.front().start_ms;
  log.has_vm_start = false;
}

// A VM also rotates the previous run's log, which must not be merged with its own.
bool is_continuation(const GcLog& earlier, const GcLog& later) {
  constexpr double kClockToleranceMs = 2;
  const double first_end_ms = later.pauses.empty() ? later.begin_ms : later.pauses.front().get_end_ms();
  return !later.has_vm_start && !(first_end_ms < earlier.end_ms - kClockToleranceMs) &&
         (later.last_id < 0 || later.last_id >= earlier.last_id);
}

// Adds the missing `part_names` to `names`, and returns the index of each in `names`.
std::vector<std::uint32_t> merge_names(StringList& names, const StringList& part_names) {
  std::vector<std::uint32_t> indices;
  for (const std::string& name : part_names) {
    indices.push_back(std::ranges::find(names, name) - names.begin());
    if (indices.back() == names.size()) names.push_back(name);
  }
  return indices;
}

// Appends the events of `part`, with `offset_ms` added to their times, as those of the JVM `jvm_index`.
void append_events(GcLog& log, const GcLog& part, double offset_ms, std::uint32_t jvm_index) {
  const std::vector<std::uint32_t> cause_indices = merge_names(log.causes, part.causes);
  const std::vector<std::uint32_t> phase_name_indices = merge_names(log.phase_names, part.phase_names);
  for (Pause pause : part.pauses) {
    pause.start_ms += offset_ms;
    pause.cause = cause_indices[pause.cause];
    pause.jvm_index = jvm_index;
    pause.first_phase += log.phases.size();
    log.pauses.push_back(pause);
  }
  for (const PausePhase& phase : part.phases) log.phases.push_back({phase_name_indices[phase.name], phase.duration_ms});
  for (const ConcurrentPhase& phase : part.concurrent_phases)
    log.concurrent_phases.push_back({phase.end_ms + offset_ms, phase.duration_ms, phase_name_indices[phase.name]});
  for (const ConcurrentCycle& cycle : part.cycles) log.cycles.push_back({cycle.end_ms + offset_ms, cycle.heap});
  for (Stall stall : part.stalls) {
    stall.end_ms += offset_ms;
    if (is_logged(stall.safepoint_ms)) stall.operation = cause_indices[stall.operation];
    log.stalls.push_back(stall);
  }
  if (log.collector == "unknown") log.collector = part.collector;
  log.end_ms = std::fmax(log.end_ms, part.end_ms + offset_ms);
  log.has_tagged_gc_ids |= part.has_tagged_gc_ids;
  log.missing_id_count += part.missing_id_count;
  log.unparsed_line_count += part.unparsed_line_count;
  log.dropped_message_count += part.dropped_message_count;
  log.unfinished_pause_count += part.unfinished_pause_count;
  log.clock_step_count += part.clock_step_count;
}

void append_rotated_file(GcLog& log, const GcLog& part) {
  append_events(log, part, 0, 0);
  log.missing_id_count += std::max(0L, part.first_id - log.last_id - 1);
  log.last_id = std::max(log.last_id, part.last_id);
}

// Makes wall-clock times relative to the log's start, and removes overlaps between pauses: timestamps are rounded to a
// millisecond, and a truncated line may have none.
void normalize_timestamps(GcLog& log) {
  if (!log.has_times()) return;
  const double origin_ms = log.epoch_offset_ms == 0 ? log.begin_ms : 0;
  double previous_end_ms = log.begin_ms -= origin_ms;
  for (Pause& pause : log.pauses) {
    pause.start_ms = std::fmax(pause.start_ms - origin_ms, previous_end_ms);
    previous_end_ms = pause.get_end_ms();
  }
  for (ConcurrentCycle& cycle : log.cycles) cycle.end_ms -= origin_ms;
  for (ConcurrentPhase& phase : log.concurrent_phases) phase.end_ms -= origin_ms;
  for (Stall& stall : log.stalls) stall.end_ms -= origin_ms;
  log.end_ms = std::max(log.end_ms - origin_ms, previous_end_ms);
  log.epoch_offset_ms += origin_ms;
}

// The downtime between the JVMs is excluded. If any JVM's pauses have no times, the result has no time range.
GcLog concatenate_jvms(std::vector<GcLog> jvm_logs, StringList files) {
  std::vector<JvmSummary> summaries;
  bool has_all_times = true;
  for (GcLog& jvm_log : jvm_logs) {
    normalize_timestamps(jvm_log);
    summaries.push_back({jvm_log.collector, jvm_log.pauses.size(), jvm_log.end_ms - jvm_log.begin_ms});
    has_all_times &= jvm_log.has_times() || jvm_log.pauses.empty();
  }
  GcLog log = std::move(jvm_logs.front());
  for (std::uint32_t index = 1; index < jvm_logs.size(); ++index) {
    const GcLog& next = jvm_logs[index];
    if (!is_logged(log.begin_ms)) log.begin_ms = log.end_ms = next.begin_ms;
    append_events(log, next, log.end_ms - next.begin_ms, index);
    if (next.collector != "unknown" && !contains(log.collector, next.collector)) log.collector += ", " + next.collector;
    std::erase_if(log.flags, [&](const auto& flag) {
      return next.flags.contains(flag.first) && next.flags.at(flag.first) != flag.second;
    });
  }
  if (!has_all_times && jvm_logs.size() > 1) log.begin_ms = log.end_ms = kNotLogged;
  log.jvms = std::move(summaries);
  log.files = std::move(files);
  return log;
}

// Merges the files of one rotation stem into one log for each run.
void merge_rotated_files(std::vector<ParsedFile> files, std::vector<GcLog>& logs) {
  const bool is_rotated = files.size() > 1;
  // The newest file of a set is empty immediately after a rotation.
  std::erase_if(files, [](const ParsedFile& file) { return file.jvm_logs.empty(); });
  if (is_rotated) std::ranges::for_each(files, ignore_repeated_header);
  std::ranges::stable_sort(files, {},
                           [](const ParsedFile& file) { return get_start_order_key(file.jvm_logs.front()); });
  for (auto file = files.begin(); file != files.end();) {
    StringList names = {file->name};
    std::vector<GcLog> jvm_logs = std::move(file->jvm_logs);
    for (++file; file != files.end() && is_continuation(jvm_logs.back(), file->jvm_logs.front()); ++file) {
      names.push_back(file->name);
      append_rotated_file(jvm_logs.back(), file->jvm_logs.front());
      std::move(file->jvm_logs.begin() + 1, file->jvm_logs.end(), std::back_inserter(jvm_logs));
    }
    logs.push_back(concatenate_jvms(std::move(jvm_logs), std::move(names)));
  }
}

// Drops the members of an archive that are not GC logs.
std::vector<ParsedFile> parse_path(const std::string& path) {
  std::vector<ParsedFile> files;
  for_each_contained_file(
      path, [&](const std::string& name, const LineSource& source) { files.push_back(parse_log_file(name, source)); });
  std::erase_if(files, [&](const ParsedFile& file) { return file.name != path && file.jvm_logs.empty(); });
  if (files.empty()) throw_error("the archive {} contains no GC log", path);
  return files;
}

}  // namespace

double GcLog::sum_stall_ms(StallKind kind) const {
  double total_ms = 0;
  for (const Stall& stall : stalls) total_ms += stall.kind == kind ? stall.duration_ms : 0;
  return total_ms;
}

GcLog read_gc_log(const std::string& path) { return std::move(read_gc_logs({path}).front()); }

std::vector<GcLog> read_gc_logs(const StringList& paths) {
  StringList stems;
  std::set<std::string> parsed_paths;
  std::map<std::string, std::vector<ParsedFile>> files_by_stem;
  for (const auto& path : paths) {
    if (!parsed_paths.insert(path).second) continue;
    for (ParsedFile& file : parse_path(path)) {
      const std::string stem(get_rotation_stem(file.name));
      if (!files_by_stem.contains(stem)) stems.push_back(stem);
      files_by_stem[stem].push_back(std::move(file));
    }
  }

  std::vector<GcLog> logs;
  for (const auto& stem : stems) {
    std::vector<ParsedFile>& files = files_by_stem[stem];
    for (const ParsedFile& file : files) {
      if (file.is_binary && file.jvm_logs.empty())
        throw_error("{} is not a GC log: it is binary or UTF-16. Save it as UTF-8 text", file.name);
    }
    if (std::ranges::all_of(files, [](const ParsedFile& file) { return file.jvm_logs.empty(); })) {
      throw_error(
          "{} is not a GC log: it contains no collector name and no pause. Write one with -Xlog:gc:file=gc.log, or "
          "with -Xloggc:gc.log on JDK 8",
          files.front().name);
    }
    merge_rotated_files(std::move(files), logs);
  }
  return logs;
}

void clip_to_window(GcLog& log, double begin_ms, double end_ms) {
  const auto is_outside_window = [&](double time_ms) { return time_ms < begin_ms || time_ms >= end_ms; };
  std::erase_if(log.pauses, [&](const Pause& pause) { return is_outside_window(pause.start_ms); });
  std::erase_if(log.cycles, [&](const ConcurrentCycle& cycle) { return is_outside_window(cycle.end_ms); });
  std::erase_if(log.stalls, [&](const Stall& stall) { return is_outside_window(stall.end_ms); });
  std::erase_if(log.concurrent_phases, [&](const ConcurrentPhase& phase) {
    return phase.end_ms < begin_ms || phase.end_ms - phase.duration_ms >= end_ms;
  });
  log.is_clipped = true;
  log.begin_ms = begin_ms;
  log.end_ms = log.pauses.empty() ? end_ms : std::fmax(end_ms, log.pauses.back().get_end_ms());
}

}  // namespace tessera::lab
