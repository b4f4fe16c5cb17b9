#include "gc/listeners/concurrent_log.h"

#include <string_view>
#include <utility>

#include "gc/config/heap_flags.h"
#include "gc/events/events.h"
#include "gc/listeners/log_lines.h"

namespace tessera::gc {
namespace {

LogTags marking_log("gc,marking");

template <LogLevel kLevel = LogLevel::kInfo>
void write_phase(const LogTags& tags, const ConcurrentEvent& phase, std::string_view name) {
  if (phase.end == 0) return LineWriter{phase.id, phase.start}.write_line<kLevel>(tags, "{}", name);
  LineWriter{phase.id, phase.end}.write_line<kLevel>(tags, "{} {:.3f}ms", name, base::to_ms(phase.end - phase.start));
}

void write_marking_workers(const ConcurrentEvent& phase) {
  if (phase.end != 0) return;
  LineWriter{phase.id, phase.start}.write_line(task_log, "Using {0} workers of {0} for marking", *conc_gc_threads);
}

// For a collector with phases of its own.
class GenericLog final : public Listener {
 public:
  void on_concurrent_phase(const ConcurrentEvent& phase) override {
    write_phase(phase.is_detail ? marking_log : gc_log, phase, phase.name);
  }
};

class CmsLog final : public Listener {
 public:
  void on_concurrent_phase(const ConcurrentEvent& phase) override {
    cycle_id_ = phase.id;
    write_phase(gc_log, phase, phase.name);
    if (std::string_view(phase.name) == "Concurrent Mark") write_marking_workers(phase);
    if (!cpu_log.is_enabled()) return;
    const base::CpuTime previous_cpu_time = std::exchange(cpu_time_, base::get_process_cpu_time());
    if (phase.end != 0)
      LineWriter{phase.id, phase.end}.write_cpu_time(previous_cpu_time, cpu_time_, phase.end - phase.start);
  }

  void on_collection(const CollectionInfo& collection) override {
    if (!collection.is_concurrent) return;
    const MemoryUsage& usage_after = collection.usage_after[kOldPool];
    LineWriter{cycle_id_, collection.end}.write_line(heap_log, "Old: {}K->{}K({}K)",
                                                     collection.usage_before[kOldPool].used >> 10,
                                                     usage_after.used >> 10, usage_after.committed >> 10);
  }

 private:
  int cycle_id_ = 0;
  base::CpuTime cpu_time_;
};

// HotSpot's "Concurrent Mark" includes the remark pause, and its only phase after the cleanup pause is "Concurrent
// Cleanup for Next Mark". Each is logged as a span around the phases that G1 has there.
class G1Log final : public Listener {
 public:
  void on_pause(const PauseEvent& pause) override {
    if (pause.kind == PauseKind::kCleanup) close_span(pause.start);
  }

  void on_concurrent_phase(const ConcurrentEvent& phase) override {
    const std::string_view name = phase.name;
    if (!phase.is_detail) {
      write_cycle(phase);
    } else if (name == kMark) {
      open_span(phase, kMark);
      write_phase(marking_log, phase, "Concurrent Mark From Roots");
      write_marking_workers(phase);
    } else if (name == kCleanup) {
      open_span(phase, kCleanup);
      if (phase.end != 0) close_span(phase.end);
    } else {
      if (name == "Concurrent Rebuild Remembered Sets") open_span(phase, kCleanup);
      write_phase<LogLevel::kDebug>(marking_log, phase, name);
    }
  }

 private:
  static constexpr const char* kMark = "Concurrent Mark";
  static constexpr const char* kCleanup = "Concurrent Cleanup for Next Mark";

  void write_cycle(const ConcurrentEvent& cycle) {
    if (cycle.is_aborted) {
      close_span(cycle.end);
      LineWriter{cycle.id, cycle.end}.write_line(marking_log, "Concurrent Mark Abort");
    }
    write_phase(gc_log, cycle, cycle.name);
  }

  void open_span(const ConcurrentEvent& phase, const char* name) {
    if (span_.name != nullptr) return;
    span_ = {.id = phase.id, .name = name, .start = phase.start};
    write_phase(marking_log, span_, name);
  }

  void close_span(base::Nanos end) {
    if (span_.name == nullptr) return;
    span_.end = end;
    write_phase(marking_log, span_, span_.name);
    span_ = {};
  }

  ConcurrentEvent span_;
};

}  // namespace

std::unique_ptr<Listener> make_concurrent_log(const CollectorDescription& description) {
  if (description.log_dialect == LogDialect::kG1) return std::make_unique<G1Log>();
  if (description.log_dialect == LogDialect::kCms) return std::make_unique<CmsLog>();
  return std::make_unique<GenericLog>();
}

}  // namespace tessera::gc
