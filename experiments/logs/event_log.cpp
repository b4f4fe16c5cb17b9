#include "experiments/logs/event_log.h"

#include <nlohmann/json.hpp>

#include "experiments/logs/log_builder.h"
#include "experiments/support/error.h"
#include "experiments/support/files.h"

namespace tessera::lab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kEventLogFormat = 1;
constexpr double kMegabyte = 1 << 20;
constexpr std::size_t kMaxRegionCount = 1 << 20;

double to_milliseconds(const Json& nanoseconds) { return nanoseconds.get<std::uint64_t>() / 1e6; }
double to_megabytes(const Json& bytes) { return bytes.get<std::uint64_t>() / kMegabyte; }

double sum_used_mb(const Json& heap) {
  double used = 0;
  for (const char* space : {"eden", "survivor", "old", "humongous"}) used += to_megabytes(heap.at(space));
  return used;
}

std::optional<RegionSnapshot> parse_region_snapshot(const Json& heap) {
  if (!heap.contains("kinds")) return std::nullopt;
  return RegionSnapshot{heap.at("kinds").get<std::string>(), heap.at("fill").get<std::string>()};
}

class EventReader {
 public:
  void read_line(std::string_view line) {
    try {
      const Json record = Json::parse(line);
      const std::string type = record.at("type").get<std::string>();
      if (type == "start") read_start(record);
      if (type == "pause") read_pause(record);
      if (type == "concurrent") read_concurrent_phase(record);
      if (type == "end") builder_.record_timestamp({.uptime_ms = to_milliseconds(record.at("time_ns"))});
      log_.is_truncated = type != "end";
    } catch (const Json::exception&) {
      if (!trim(line).empty()) ++builder_.log.unparsed_line_count;
    }
  }

  EventLog finish_log() {
    log_.summary = std::move(builder_.log);
    return std::move(log_);
  }

 private:
  void read_start(const Json& record) {
    if (record.at("format").get<int>() > kEventLogFormat)
      throw_error("format {} is newer than the supported format {}", record.at("format").get<int>(), kEventLogFormat);
    builder_.log.collector = record.at("collector").get<std::string>();
    log_.region_mb = to_megabytes(record.at("region_bytes"));
    log_.regions = std::min(record.at("regions").get<std::size_t>(), kMaxRegionCount);
    builder_.record_timestamp({.uptime_ms = 0});
    const Json& flags = record.at("flags");
    for (const char* name : {"MaxGCPauseMillis", "MaxHeapSize"}) {
      if (flags.contains(name)) builder_.log.flags[name] = flags.at(name).get<std::string>();
    }
  }

  void read_pause(const Json& record) {
    PauseEvent event;
    event.id = record.at("id").get<long>();
    event.title = record.at("title").get<std::string>();
    const std::string kind = record.at("kind").get<std::string>();
    const Json& before = record.at("before");
    const Json& after = record.at("after");
    Pause& pause = event.pause;
    for (const PauseKind candidate_kind :
         {PauseKind::kYoung, PauseKind::kMixed, PauseKind::kRemark, PauseKind::kCleanup, PauseKind::kFull}) {
      if (get_kind_name(candidate_kind) == kind) pause.kind = candidate_kind;
    }
    // Pauses never overlap, even if a corrupt record has an earlier start_ns.
    pause.start_ms = std::fmax(to_milliseconds(record.at("start_ns")), builder_.log.end_ms);
    pause.duration_ms = to_milliseconds(record.at("duration_ns"));
    pause.safepoint_ms = to_milliseconds(record.at("safepoint_ns"));
    pause.heap = {static_cast<float>(sum_used_mb(before)), static_cast<float>(sum_used_mb(after)),
                  static_cast<float>(to_megabytes(after.at("committed")))};
    pause.eden_mb = to_megabytes(before.at("eden"));
    if (record.contains("promoted_bytes")) pause.promoted_mb = to_megabytes(record.at("promoted_bytes"));
    pause.evacuation_failed = record.value("evacuation_failed", false);
    pause.starts_marking = kind == "initial_mark" || contains(event.title, "Concurrent Start");
    event.phases_ms.emplace_back("Stopping the threads", pause.safepoint_ms);
    for (const auto& [name, time] : record.at("phases_ns").items())
      event.phases_ms.emplace_back(name, to_milliseconds(time));
    event.before = parse_region_snapshot(before);
    event.after = parse_region_snapshot(after);

    if (record.contains("plan")) read_plan(record.at("plan").at("decision"), event);
    if (record.contains("next")) eden_bound_ = record.at("next").at("decision").at("eden_bound").get<std::string>();
    if (record.contains("candidates")) read_candidates(record.at("candidates"));
    const std::string cause = record.value("cause", "");
    builder_.add_pause(pause, cause.empty() ? kind : cause);
    // The later pauses of one safepoint start at the nanosecond at which the previous one ends.
    const auto start_ns = record.at("start_ns").get<std::uint64_t>();
    if (previous_end_ns_ == start_ns && builder_.log.pauses.size() > 1) builder_.merge_last_pauses();
    previous_end_ns_ = start_ns + record.at("duration_ns").get<std::uint64_t>();
    log_.events.push_back(std::move(event));
  }

  void read_concurrent_phase(const Json& record) {
    const double duration_ms = to_milliseconds(record.at("duration_ns"));
    builder_.add_concurrent_phase(record.at("name").get<std::string>(),
                                  to_milliseconds(record.at("start_ns")) + duration_ms, duration_ms);
  }

  void read_plan(const Json& decision, PauseEvent& event) const {
    event.predicted_ms = decision.at("predicted_ns").get<double>() / 1e6;
    event.eden_bound = eden_bound_;
    event.old_bound = decision.at("old_bound").get<std::string>();
    for (const Json& region : decision.at("old_regions")) {
      const auto index = region.get<std::size_t>();
      event.old_regions.push_back(candidates_.contains(index) ? candidates_.at(index) : OldRegion{index});
    }
    event.candidates = candidates_.size();
    event.examined_region_count = examined_region_count_;
    event.candidates_bound = candidates_bound_;
  }

  void read_candidates(const Json& selection) {
    candidates_.clear();
    examined_region_count_ = selection.at("input").at("regions").size();
    candidates_bound_ = selection.at("decision").at("bound").get<std::string>();
    for (const Json& region : selection.at("decision").at("regions")) {
      const auto index = region.at("index").get<std::size_t>();
      const OldRegion candidate = {index, candidates_.size() + 1, to_megabytes(region.at("live_bytes")),
                                   region.at("predicted_ns").get<double>() / 1e6};
      candidates_[index] = candidate;
    }
  }

  EventLog log_;
  LogBuilder builder_;
  std::optional<std::uint64_t> previous_end_ns_;
  std::string eden_bound_ = "starting size";
  std::map<std::size_t, OldRegion> candidates_;
  std::size_t examined_region_count_ = 0;
  std::string candidates_bound_;
};

}  // namespace

bool is_event_log(const std::string& path) {
  const std::string start = read_file_prefix(path, 64);
  return start.find('{') < 4 && contains(start, "\"type\"") && contains(start, "\"start\"");
}

EventLog read_event_log(const std::string& path) {
  EventReader reader;
  try {
    for_each_line(path, [&](std::string_view line, bool) { reader.read_line(line); });
  } catch (const Error& error) {
    throw_error("cannot read the event log {}: {}", path, error.what());
  }
  EventLog log = reader.finish_log();
  log.summary.files = {path};
  log.summary.jvms = {{log.summary.collector, log.summary.pauses.size(), log.summary.end_ms - log.summary.begin_ms}};
  return log;
}

}  // namespace tessera::lab
