// Parallel: all workers collect both generations, with adaptive sizing and a GC overhead limit.
#include "gc/allocate/capacity.h"
#include "gc/generational/generational_collector.h"
#include "gc/throughput/adaptive_sizing.h"

namespace tessera::gc {
namespace {

constexpr FlagTraits kParallelOnly{.collectors = "Parallel"};

BoolFlag use_parallel("UseParallelGC", false, "Collect both generations in parallel, and adapt their sizes");
BoolFlag use_adaptive_size("UseAdaptiveSizePolicy", true, "Resize the spaces to meet the pause and time goals",
                           kParallelOnly);
IntFlag initial_survivor_ratio("InitialSurvivorRatio", 8, {3}, "The young generation to one survivor, at first",
                               kParallelOnly);
IntFlag min_survivor_ratio("MinSurvivorRatio", 3, {3}, "The largest young generation to the largest survivor",
                           kParallelOnly);
IntFlag initial_tenuring("InitialTenuringThreshold", 7, {0, 16}, "The promotion age to start from", kParallelOnly);
BoolFlag use_overhead_limit("UseGCOverheadLimit", true, "Throw OutOfMemoryError on excessive GC overhead",
                            kParallelOnly);
IntFlag gc_time_limit("GCTimeLimit", 98, {0, 100}, "The GC time percentage of the overhead limit", kParallelOnly);
IntFlag gc_heap_free_limit("GCHeapFreeLimit", 2, {0, 100}, "The free heap percentage of the overhead limit",
                           kParallelOnly);

// An allocation fails after this many consecutive full collections that violate GCTimeLimit and GCHeapFreeLimit.
constexpr unsigned kMaxOverheadCount = 5;

class ParallelCollector final : public GenerationalCollector {
 public:
  explicit ParallelCollector(HeapParts& parts)
      : GenerationalCollector(parts, parts.workers.count()),
        sizing_policy_(
            {.max_pause_ns = max_gc_pause_millis.is_set() ? base::from_ms(*max_gc_pause_millis) : 0,
             .gc_time_fraction = 1.0 / (1 + *gc_time_ratio),
             .min_young_bytes = std::min(std::max(*new_size, compute_space_sizes(*min_heap_size).get_young_bytes() / 4),
                                         max_sizes_.get_young_bytes()),
             .max_young_bytes = max_sizes_.get_young_bytes(),
             .max_survivor_bytes = max_sizes_.get_young_bytes() / *min_survivor_ratio & ~(kObjectAlignment - 1),
             .max_tenuring_threshold = static_cast<unsigned>(*max_tenuring_threshold)}),
        adaptive_threshold_(std::min(*initial_tenuring, *max_tenuring_threshold)) {
    tenuring_threshold_ = adaptive_threshold_;
    pretenure_threshold_bytes_ = SIZE_MAX;
  }

  // Soft references must be cleared before the overhead limit throws OutOfMemoryError.
  Effort collect(const Request& request) override {
    const bool is_near_overhead_limit =
        *use_overhead_limit && overhead_count_ + 1 >= kMaxOverheadCount && request.cause == Cause::kAllocationFailure;
    return GenerationalCollector::collect(
        is_near_overhead_limit ? Request{request.cause, Effort::kLastResort, request.bytes} : request);
  }

  bool is_overhead_limit_exceeded() override {
    if (!*use_overhead_limit || overhead_count_ < kMaxOverheadCount) return false;
    overhead_count_ = 0;
    return true;
  }

 private:
  std::size_t get_old_fallback_threshold() const override { return sizes_.eden_bytes / 2; }

  void on_young_collection_end(Pause& pause, const EvacuationResult& result) override {
    const AdaptiveSizing::YoungSizes next = sizing_policy_.record_young_collection(
        {sizes_.eden_bytes, sizes_.survivor_bytes, adaptive_threshold_}, pause.event.start, base::get_uptime(),
        result.survivors_overflowed ? result.get_young_live_bytes() : result.get_survived_bytes(),
        result.survivors_overflowed);
    if (!*use_adaptive_size) return;
    tenuring_threshold_ = adaptive_threshold_ = next.tenuring_threshold;
    // What is in the survivor space now must stay within the young generation's quota.
    sizes_.survivor_bytes = next.survivor_bytes;
    sizes_.eden_bytes = next.eden_bytes - std::min(next.eden_bytes / 2,
                                                   regions::excess(result.get_survived_bytes(), next.survivor_bytes));
    sizes_.old_bytes = std::max(sizes_.old_bytes, regions::excess(*min_heap_size, sizes_.get_young_bytes()));
    sizes_.old_bytes = std::min(sizes_.old_bytes, max_sizes_.old_bytes);
  }

  void on_full_collection_end(Pause& pause, Region* emptiest_region) override {
    GenerationalCollector::on_full_collection_end(pause, emptiest_region);
    sizing_policy_.record_full_collection(pause.event.start, base::get_uptime());
    const bool is_over_limits = pause.event.cause == Cause::kAllocationFailure &&
                                100 * sizing_policy_.get_gc_time_fraction() > *gc_time_limit &&
                                100 * regions::excess(*max_heap_size - sizes_.survivor_bytes, get_old_used_bytes()) <
                                    *gc_heap_free_limit * *max_heap_size;
    overhead_count_ = is_over_limits ? overhead_count_ + 1 : 0;
  }

  void resize_generations(std::size_t bytes) override {
    if (!*use_adaptive_size) return GenerationalCollector::resize_generations(bytes);
    const std::size_t used_bytes = get_old_used_bytes() + bytes;
    // The young generation's quota must hold the excess of the old generation.
    if (used_bytes > max_sizes_.old_bytes && sizes_.eden_bytes < max_sizes_.eden_bytes) sizes_ = max_sizes_;
    const std::size_t min_old_bytes = regions::excess(*min_heap_size, sizes_.get_young_bytes());
    sizes_.old_bytes =
        std::min(std::max(compute_capacity(used_bytes, sizing_policy_.compute_old_bytes(sizes_.old_bytes, used_bytes)),
                          min_old_bytes),
                 max_sizes_.old_bytes);
  }

  AdaptiveSizing sizing_policy_;
  unsigned adaptive_threshold_;
  unsigned overhead_count_ = 0;
};

void adjust_flags() {
  survivor_ratio.set_ergonomic_default(*initial_survivor_ratio - 2);
  gc_time_ratio.set_ergonomic_default(99);
  if (!*use_adaptive_size) return;
  min_heap_free_ratio.set_ergonomic_default(0);
  max_heap_free_ratio.set_ergonomic_default(100);
}

const CollectorRegistration registration({
    .name = "Parallel",
    .selected = use_parallel,
    .barrier = BarrierKind::kCard,
    .make = make_collector<ParallelCollector>,
    .pools = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
    .bean_names = {"PS Scavenge", "PS MarkSweep"},
    .young_log_name = "PSYoungGen",
    .old_log_name = "ParOldGen",
    .adjust_flags = adjust_flags,
    .log_dialect = LogDialect::kParallel,
    .has_byte_quotas = true,
});

}  // namespace
}  // namespace tessera::gc
