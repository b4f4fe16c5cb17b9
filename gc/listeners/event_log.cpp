#include "gc/listeners/event_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <format>

#include "base/function_ref.h"
#include "base/text.h"
#include "gc/config/heap_flags.h"
#include "gc/events/json_writer.h"
#include "gc/flags/options.h"
#include "gc/log/output.h"

namespace tessera::gc {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kLastRecordReserveBytes = 128;
// A region map costs tens of nanoseconds per region; this interval limits that to 0.1% of the run time.
constexpr base::Nanos kMapIntervalPerRegion = 20'000;
// The map interval doubles each time maps have used another 1/kMapSizeDivisor of EventLogSize.
constexpr std::size_t kMapSizeDivisor = 32;

class EventLog final : public Listener {
 public:
  EventLog(const CollectorDescription& description, const Collector& collector, Reporter& reporter)
      : reporter_(reporter),
        path_(base::expand_file_name(*event_log_file)),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)),
        map_interval_(kMapIntervalPerRegion * static_cast<base::Nanos>(*max_heap_size / *region_size)) {
    if (file_ < 0) throw FlagError(std::format("Error opening event log '{}': {}", path_, std::strerror(errno)));
    reporter_.set_map_interval(map_interval_);
    write_record("start", [&] {
      json_.member("format", kFormatVersion);
      json_.member("version", TESSERA_VERSION);
      json_.member("collector", description.name);
      json_.member("start_time_ms", base::get_start_time() / base::from_ms(1));
      json_.member("region_bytes", *region_size);
      json_.member("regions", *max_heap_size / *region_size);
      json_.member("flags", [&] {
        for (const FlagBase* flag : list_flags()) {
          if (flag->get_origin() != FlagOrigin::kDefault) json_.member(flag->get_name(), flag->format_value());
        }
      });
      collector.write_configuration(json_);
    });
  }
  ~EventLog() override { close(file_); }

  void on_pause(const PauseEvent& pause) override {
    static constexpr const char* kKinds[] = {"young", "mixed", "full", "initial_mark", "remark", "cleanup"};
    write_record("pause", [&] {
      json_.member("id", pause.id);
      json_.member("kind", kKinds[static_cast<std::size_t>(pause.kind)]);
      json_.member("title", pause.format_title());
      json_.member("cause", get_cause_name(pause.cause));
      json_.member("start_ns", pause.start);
      json_.member("duration_ns", pause.end - pause.start);
      json_.member("safepoint_ns", pause.time_to_safepoint);
      json_.member("workers", pause.worker_count);
      json_.member("phases_ns", [&] {
        for (const auto& [name, duration] : pause.phases) json_.member(name, duration);
      });
      json_.member("before", [&] { write_state(pause.before); });
      json_.member("after", [&] { write_state(pause.after); });
      json_.member("copied_bytes", pause.copied_bytes);
      json_.member("promoted_bytes", pause.promoted_bytes);
      json_.member("evacuation_failed", pause.evacuation_failed);
      if (pause.details) pause.details(json_);
    });
  }

  void on_concurrent_phase(const ConcurrentEvent& phase) override {
    if (phase.end == 0) return;
    write_record("concurrent", [&] {
      json_.member("id", phase.id);
      json_.member("name", phase.name);
      json_.member("start_ns", phase.start);
      json_.member("duration_ns", phase.end - phase.start);
      json_.member("aborted", phase.is_aborted);
    });
  }

  void on_shut_down() override {
    write_record("end", [&] {
      json_.member("time_ns", base::get_uptime());
      json_.member("remembered_set_peak_bytes", regions::RememberedSet::get_peak_bytes());
    });
  }

 private:
  void write_state(const PauseState& state) {
    const PoolUsages& pools = state.heap.pools;
    const std::size_t humongous_bytes = state.heap.old_humongous_bytes;
    json_.member("eden", pools[kEdenPool].used);
    json_.member("survivor", pools[kSurvivorPool].used);
    json_.member("old", regions::excess(pools[kOldPool].used, humongous_bytes));
    json_.member("humongous", humongous_bytes);
    json_.member("committed", state.heap.get_committed_bytes());
    if (state.map.kinds.empty()) return;
    json_.member("kinds", state.map.kinds);
    json_.member("fill", state.map.fill);
    map_bytes_ += 2 * state.map.kinds.size();
    if (map_bytes_ < *event_log_size / kMapSizeDivisor) return;
    map_bytes_ = 0;
    reporter_.set_map_interval(map_interval_ *= 2);
  }

  // One write for each record, so that a crash loses nothing that came before.
  void write_record(const char* type, base::FunctionRef<void()> write_members) {
    if (is_stopped_) return;
    json_.get_text().clear();
    json_.write_value([&] {
      json_.member("type", type);
      write_members();
    });
    json_.get_text() += '\n';
    written_bytes_ += json_.get_text().size();
    if (written_bytes_ + kLastRecordReserveBytes > *event_log_size) {
      json_.get_text() = std::format("{{\"type\":\"truncated\",\"time_ns\":{}}}\n", base::get_uptime());
      stop_logging(std::format("it has reached EventLogSize={}", *event_log_size));
    }
    if (!write_all_bytes(file_, json_.get_text())) stop_logging(std::strerror(errno));
  }

  void stop_logging(std::string_view reason) {
    print_warning(std::format("the event log '{}' ends here: {}", path_, reason));
    is_stopped_ = true;
    reporter_.set_map_interval(-1);
  }

  Reporter& reporter_;
  const std::string path_;
  const int file_;
  JsonWriter json_;
  base::Nanos map_interval_;
  std::size_t map_bytes_ = 0;
  std::size_t written_bytes_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

std::unique_ptr<Listener> make_event_log(const CollectorDescription& description, const Collector& collector,
                                         Reporter& reporter) {
  return std::make_unique<EventLog>(description, collector, reporter);
}

}  // namespace tessera::gc
