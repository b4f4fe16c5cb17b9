#include "gc/listeners/text_log.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>
#include <string_view>

#include "gc/config/available_resources.h"
#include "gc/config/heap_flags.h"
#include "gc/listeners/heap_summary.h"
#include "gc/listeners/log_lines.h"

namespace tessera::gc {
namespace {

using regions::kKiB;
using regions::kMiB;
using regions::RegionKind;

LogTags init_log("gc,init");
LogTags start_log("gc,start");
LogTags phases_log("gc,phases");
LogTags phase_start_log("gc,phases,start");
LogTags promotion_log("gc,promotion");
LogTags age_log("gc,age");
LogTags metaspace_log("gc,metaspace");
LogTags exit_log("gc,heap,exit");

// One of HotSpot's phases, and the name prefixes of the pause's own phases that count towards it.
struct PhaseMapping {
  const char* name;
  std::array<std::string_view, 2> prefixes{};

  base::Nanos sum_durations(const PauseEvent& pause) const {
    base::Nanos sum = 0;
    for (const PauseEvent::Phase& phase : pause.phases) {
      for (const std::string_view prefix : prefixes) {
        if (!prefix.empty() && std::string_view(phase.name).starts_with(prefix)) sum += phase.duration;
      }
    }
    return sum;
  }
};

constexpr PhaseMapping kG1YoungPhases[] = {
    {"Pre Evacuate Collection Set", {"Pre Evacuate"}},
    {"Merge Heap Roots"},
    {"Evacuate Collection Set", {"Evacuate", "Promote In Place"}},
    {"Post Evacuate Collection Set", {"Reference Processing", "Post Evacuate"}},
};
// The compactor adjusts references while it moves objects, so HotSpot's phase for adjusting takes no time.
constexpr PhaseMapping kG1FullPhases[] = {
    {"Phase 1: Mark live objects", {"Phase 1"}},
    {"Phase 2: Prepare for compaction", {"Phase 2"}},
    {"Phase 3: Adjust pointers"},
    {"Phase 4: Compact heap", {"Phase 3", "Phase 4"}},
};
constexpr PhaseMapping kSerialFullPhases[] = {
    {"Phase 1: Mark live objects", {"Phase 1"}},
    {"Phase 2: Compute new object addresses", {"Phase 2"}},
    {"Phase 3: Adjust pointers"},
    {"Phase 4: Move objects", {"Phase 3", "Phase 4"}},
};
constexpr PhaseMapping kParallelFullPhases[] = {
    {"Marking Phase", {"Phase 1"}},    {"Summary Phase", {"Phase 2"}}, {"Adjust Roots"},
    {"Compaction Phase", {"Phase 3"}}, {"Post Compact", {"Phase 4"}},
};

// Log parsers assume a region size in whole megabytes, so smaller regions are counted in megabytes.
std::size_t get_logged_region_bytes() { return std::max(*region_size, kMiB); }

std::string format_change(std::size_t used, std::size_t committed, std::size_t used_after,
                          std::size_t committed_after) {
  return std::format("{}K({}K)->{}K({}K)", used / kKiB, committed / kKiB, used_after / kKiB, committed_after / kKiB);
}

MemoryUsage sum_pools(const PauseState& state, std::initializer_list<Pool> pools) {
  MemoryUsage sum;
  for (const Pool pool : pools) {
    sum.used += state.heap.pools[pool].used;
    sum.committed += state.heap.pools[pool].committed;
  }
  return sum;
}

class TextLog final : public Listener {
 public:
  TextLog(const CollectorDescription& description, Block heap, Reporter& reporter, Host& host)
      : description_(description),
        heap_(heap),
        reporter_(reporter),
        host_(host),
        dialect_(get_log_dialect(description_)) {
    if (cpu_log.is_enabled()) reporter.enable_cpu_time();
    gc_log.write_line(std::string("Using ") + description_.long_name);
    if (init_log.is_enabled()) write_configuration();
  }

  void on_pause(const PauseEvent& pause) override {
    const LineWriter start_writer{pause.id, pause.start};
    const LineWriter end_writer{pause.id, pause.end};
    const std::string title = format_logged_title(pause);
    write_summary(start_writer, "before", pause.before);
    start_writer.write_line(start_log, "{}", title);
    if (is_eden_collected(pause.kind)) write_workers(start_writer, pause);
    if (pause.cause == Cause::kStoreBufferFull)
      start_writer.write_line<LogLevel::kDebug>(gc_log, "Cause: {}", get_cause_name(pause.cause));
    if (pause.debug_message != nullptr) start_writer.write_line<LogLevel::kDebug>(gc_log, "{}", pause.debug_message);
    if (pause.evacuation_failed && dialect_ == LogDialect::kG1) end_writer.write_line(gc_log, "To-space exhausted");
    if (pause.evacuation_failed && dialect_ != LogDialect::kG1)
      end_writer.write_line(promotion_log, "Promotion failed");
    if (phases_log.is_enabled() || phase_start_log.is_enabled()) write_phases(end_writer, pause);
    if (pause.kind <= PauseKind::kMixed) write_ages(end_writer, pause);
    if (is_eden_collected(pause.kind)) write_spaces(end_writer, pause);
    collection_count_ += is_eden_collected(pause.kind) ? 1 : 0;
    full_collection_count_ += pause.kind == PauseKind::kFull ? 1 : 0;
    write_summary(end_writer, "after", pause.after);
    end_writer.write_line(gc_log, "{} {}M->{}M({}M) {:.3f}ms", title, pause.before.heap.get_used_bytes() / kMiB,
                          pause.after.heap.get_used_bytes() / kMiB, pause.after.heap.get_committed_bytes() / kMiB,
                          base::to_ms(pause.end - pause.start));
    end_writer.write_cpu_time(pause.before.cpu, pause.after.cpu, pause.end - pause.start);
  }

  void on_shut_down() override {
    if (!exit_log.is_enabled()) return;
    exit_log.write_line("Heap");
    for (const std::string& line :
         format_heap_summary(description_, heap_, reporter_.take_heap_snapshot(), host_.get_metaspace_usage())) {
      exit_log.write_line(line);
    }
  }

 private:
  // HotSpot has no cause for a full store buffer.
  static std::string format_logged_title(const PauseEvent& pause) {
    return pause.format_title(pause.cause == Cause::kStoreBufferFull ? Cause::kEvacuationPause : pause.cause);
  }

  void write_configuration() const {
    init_log.write_line(std::format("Version: 17-Tessera-{} (release)", TESSERA_VERSION));
    init_log.write_line(std::format("CPUs: {0} total, {0} available", count_available_processors()));
    init_log.write_line(std::format("Memory: {}M", get_available_memory_bytes() / kMiB));
    init_log.write_line("Large Page Support: Disabled");
    init_log.write_line("NUMA Support: Disabled");
    init_log.write_line("Compressed Oops: Enabled (Zero based)");
    if (dialect_ == LogDialect::kG1) {
      init_log.write_line(std::format("Heap Region Size: {}M", get_logged_region_bytes() / kMiB));
    }
    init_log.write_line(std::format("Actual region size: {}K", *region_size / kKiB), LogLevel::kDebug);
    init_log.write_line(std::format("Heap Min Capacity: {}M", *min_heap_size / kMiB));
    init_log.write_line(std::format("Heap Initial Capacity: {}M", *initial_heap_size / kMiB));
    init_log.write_line(std::format("Heap Max Capacity: {}M", *max_heap_size / kMiB));
    init_log.write_line(std::format("Pre-touch: {}", *always_pre_touch ? "Enabled" : "Disabled"));
    const bool has_workers = dialect_ != LogDialect::kSerial && dialect_ != LogDialect::kEpsilon;
    init_log.write_line(std::format("Parallel Workers: {}", *parallel_gc_threads),
                        has_workers ? LogLevel::kInfo : LogLevel::kDebug);
    if (dialect_ == LogDialect::kG1 || dialect_ == LogDialect::kCms) {
      init_log.write_line(std::format("Concurrent Workers: {}", *conc_gc_threads));
    }
  }

  void write_workers(const LineWriter& writer, const PauseEvent& pause) const {
    if (!task_log.is_enabled()) return;
    const bool is_full = pause.kind == PauseKind::kFull;
    const bool is_par_new = dialect_ == LogDialect::kParNew || dialect_ == LogDialect::kCms;
    const std::string line = std::format("Using {} workers of {} for {}", pause.worker_count, *parallel_gc_threads,
                                         is_full ? "full compaction" : "evacuation");
    if (dialect_ == LogDialect::kG1 || (is_par_new && !is_full)) return writer.write_line(task_log, "{}", line);
    writer.write_line<LogLevel::kDebug>(task_log, "{}", line);
  }

  void write_summary(const LineWriter& writer, const char* time_label, const PauseState& state) const {
    if (!heap_log.is_enabled(LogLevel::kDebug)) return;
    writer.write_line<LogLevel::kDebug>(heap_log, "Heap {} GC invocations={} (full {}):", time_label, collection_count_,
                                        full_collection_count_);
    for (const std::string& line : format_heap_summary(description_, heap_, state.heap, state.metaspace)) {
      writer.write_line<LogLevel::kDebug>(heap_log, "{}", line);
    }
  }

  void write_phases(const LineWriter& writer, const PauseEvent& pause) const {
    if (pause.kind == PauseKind::kFull) {
      if (dialect_ == LogDialect::kG1) {
        write_full_phases(pause, kG1FullPhases);
      } else if (dialect_ == LogDialect::kParallel) {
        write_full_phases(pause, kParallelFullPhases);
      } else {
        write_full_phases(pause, kSerialFullPhases);
      }
    } else if (pause.kind <= PauseKind::kMixed && dialect_ == LogDialect::kG1) {
      base::Nanos other_duration = pause.end - pause.start;
      for (const PhaseMapping& phase : kG1YoungPhases) {
        const base::Nanos duration = phase.sum_durations(pause);
        other_duration -= duration;
        writer.write_line(phases_log, "  {}: {:.2f}ms", phase.name, base::to_ms(duration));
      }
      writer.write_line(phases_log, "  Other: {:.2f}ms", base::to_ms(other_duration));
    }
    for (const auto& [name, duration] : pause.phases) {
      writer.write_line<LogLevel::kDebug>(phases_log, "    {}: {:.3f}ms", name, base::to_ms(duration));
    }
  }

  static void write_full_phases(const PauseEvent& pause, std::span<const PhaseMapping> phases) {
    LineWriter writer{pause.id, pause.start};
    for (const PhaseMapping& phase : phases) {
      const base::Nanos duration = phase.sum_durations(pause);
      writer.write_line(phase_start_log, "{}", phase.name);
      writer.time += duration;
      writer.write_line(phases_log, "{} {:.3f}ms", phase.name, base::to_ms(duration));
    }
  }

  static void write_ages(const LineWriter& writer, const PauseEvent& pause) {
    writer.write_line<LogLevel::kDebug>(age_log, "Desired survivor size {} bytes, new threshold {} (max threshold {})",
                                        pause.desired_survivor_bytes, pause.next_tenuring_threshold,
                                        *max_tenuring_threshold);
    writer.write_line<LogLevel::kTrace>(age_log, "Age table with threshold {} (max threshold {})",
                                        pause.next_tenuring_threshold, *max_tenuring_threshold);
    std::size_t total_bytes = 0;
    for (std::size_t age = 1; age < pause.ages.size(); ++age) {
      if (pause.ages[age] == 0) continue;
      total_bytes += pause.ages[age];
      writer.write_line<LogLevel::kTrace>(age_log, "- age {:3}: {:10} bytes, {:10} total", age, pause.ages[age],
                                          total_bytes);
    }
  }

  void write_spaces(const LineWriter& writer, const PauseEvent& pause) const {
    if (heap_log.is_enabled() && dialect_ == LogDialect::kG1) write_regions(writer, pause);
    if (heap_log.is_enabled() && dialect_ != LogDialect::kG1) write_generations(writer, pause);
    if (!metaspace_log.is_enabled()) return;
    const MetaspaceUsage& before = pause.before.metaspace;
    const MetaspaceUsage& after = pause.after.metaspace;
    writer.write_line(
        metaspace_log, "Metaspace: {} NonClass: {} Class: {}",
        format_change(before.used_bytes, before.committed_bytes, after.used_bytes, after.committed_bytes),
        format_change(before.used_bytes - before.class_used_bytes,
                      before.committed_bytes - before.class_committed_bytes, after.used_bytes - after.class_used_bytes,
                      after.committed_bytes - after.class_committed_bytes),
        format_change(before.class_used_bytes, before.class_committed_bytes, after.class_used_bytes,
                      after.class_committed_bytes));
  }

  void write_generations(const LineWriter& writer, const PauseEvent& pause) const {
    // The last JDKs with ParNew and CMS print neither the capacity before the pause nor the young spaces.
    const bool is_short = dialect_ == LogDialect::kParNew || dialect_ == LogDialect::kCms;
    const auto format_pools = [&](std::initializer_list<Pool> pools, bool in_short_form) {
      const MemoryUsage before = sum_pools(pause.before, pools);
      const MemoryUsage after = sum_pools(pause.after, pools);
      return in_short_form ? std::format("{}K->{}K({}K)", before.used >> 10, after.used >> 10, after.committed >> 10)
                           : format_change(before.used, before.committed, after.used, after.committed);
    };
    const std::string spaces =
        std::format(" Eden: {} From: {}", format_pools({kEdenPool}, false), format_pools({kSurvivorPool}, false));
    writer.write_line(heap_log, "{}: {}{}", description_.young_log_name,
                      format_pools({kEdenPool, kSurvivorPool}, is_short), is_short ? "" : spaces);
    if (is_short) writer.write_line<LogLevel::kDebug>(heap_log, "{}", spaces);
    writer.write_line(heap_log, "{}: {}", description_.old_log_name, format_pools({kOldPool}, is_short));
  }

  static void write_regions(const LineWriter& writer, const PauseEvent& pause) {
    const HeapSnapshot& before = pause.before.heap;
    const HeapSnapshot& after = pause.after.heap;
    const auto scale_count = [](std::size_t count) {
      return regions::divide_round_up(count * *region_size, get_logged_region_bytes());
    };
    for (const auto& [kind, pool] : {std::pair(RegionKind::kEden, kEdenPool), {RegionKind::kSurvivor, kSurvivorPool}}) {
      writer.write_line(heap_log, "{} regions: {}->{}({})", get_region_kind_name(kind),
                        scale_count(before.get_region_count(kind)), scale_count(after.get_region_count(kind)),
                        regions::divide_round_up(after.pools[pool].committed, get_logged_region_bytes()));
    }
    writer.write_line(heap_log, "Old regions: {}->{}", scale_count(before.get_region_count(RegionKind::kOld)),
                      scale_count(after.get_region_count(RegionKind::kOld)));
    writer.write_line(heap_log, "Archive regions: 0->0");
    writer.write_line(heap_log, "Humongous regions: {}->{}", scale_count(before.get_humongous_count()),
                      scale_count(after.get_humongous_count()));
  }

  const CollectorDescription& description_;
  const Block heap_;
  const Reporter& reporter_;
  Host& host_;
  const LogDialect dialect_;
  std::size_t collection_count_ = 0;
  std::size_t full_collection_count_ = 0;
};

}  // namespace

std::unique_ptr<Listener> make_text_log(const CollectorDescription& description, Block heap, Reporter& reporter,
                                        Host& host) {
  return std::make_unique<TextLog>(description, heap, reporter, host);
}

}  // namespace tessera::gc
