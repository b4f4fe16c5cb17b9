// CMS: ParNew over an old generation that is marked and swept concurrently, and compacted only when that fails. A cycle
// is: initial mark (a pause), mark, preclean, remark (a pause), sweep, reset.
#include <thread>

#include "base/assert.h"
#include "gc/cms/cycle_trigger.h"
#include "gc/cms/free_lists.h"
#include "gc/cms/incremental_update.h"
#include "gc/generational/generational_collector.h"
#include "gc/parallel/concurrent_thread.h"

namespace tessera::gc {
namespace {

constexpr FlagTraits kCmsOnly{.collectors = "CMS"};
constexpr FlagTraits kCompactionFlagTraits{.collectors = "CMS", .unsupported = "a full collection always compacts"};

BoolFlag use_cms("UseConcMarkSweepGC", false, "ParNew, with the old generation marked and swept concurrently");
IntFlag occupancy_percent("CMSInitiatingOccupancyFraction", -1, {-1, 100},
                          "The old generation's occupancy, in percent, that starts a cycle; -1 is 92", kCmsOnly);
BoolFlag occupancy_only("UseCMSInitiatingOccupancyOnly", false, "Start cycles by occupancy only, never by prediction",
                        kCmsOnly);
BoolFlag scavenge_before_remark("CMSScavengeBeforeRemark", false, "Collect the young generation before the remark",
                                kCmsOnly);
BoolFlag parallel_remark("CMSParallelRemarkEnabled", true, "Remark on all workers", kCmsOnly);
BoolFlag parallel_initial_mark("CMSParallelInitialMarkEnabled", true, "Do the initial mark on all workers", kCmsOnly);
BoolFlag class_unloading("CMSClassUnloadingEnabled", true, "Unload classes in concurrent cycles", kCmsOnly);
IntFlag max_preclean_ms("CMSMaxAbortablePrecleanTime", 5000, {0, INT32_MAX},
                        "How long the remark waits for a young collection, in ms", kCmsOnly);
IntFlag wait_ms("CMSWaitDuration", 2000, {0, INT32_MAX}, "The interval between checks whether to start a cycle, in ms",
                kCmsOnly);
BoolFlag compact_at_full("UseCMSCompactAtFullCollection", true, "Compact in a full collection", kCompactionFlagTraits);
IntFlag fulls_before_compaction("CMSFullGCsBeforeCompaction", 0, {0}, "Full collections between compactions",
                                kCompactionFlagTraits);
IntFlag cards_per_stride("ParGCCardsPerStrideChunk", 256, {1}, "HotSpot's unit of card scanning",
                         {.kind = FlagKind::kDiagnostic, .unsupported = "workers share out cards by the region"});

constexpr unsigned kDefaultOccupancyPercent = 92;
// Below this eden usage, the remark does not wait for a young collection.
constexpr std::size_t kMinPrecleanEdenBytes = 2 * regions::kMiB;

class Cms final : public GenerationalCollector {
 public:
  explicit Cms(HeapParts& parts)
      : GenerationalCollector(parts, 1),
        free_lists_(parts, cards_.object_starts),
        mod_union_table_(parts.regions.get_heap_range()),
        trigger_(*occupancy_percent >= 0 ? *occupancy_percent : kDefaultOccupancyPercent, !*occupancy_only),
        thread_(parts, [this] { run_cycle_if_due(); }, base::from_ms(*wait_ms)) {}

  void start_threads() override { thread_.wake_thread(); }
  void stop_threads() override { thread_.stop_thread(); }

  Effort collect(const Request& request) override {
    const Effort used_effort = GenerationalCollector::collect(request);
    // Eden is empty now, so the initial mark need not scan it.
    if (used_effort == Effort::kYoung && !thread_.is_in_cycle() && is_cycle_due()) run_initial_mark();
    return used_effort;
  }

  bool collect_concurrently(Mutator& self, Cause cause) override {
    // A cycle that is already running may retain floating garbage.
    const bool should_wait = cause == Cause::kSystemGc;
    if (should_wait) thread_.wait_for_cycle_end(self);
    if (const SafepointScope safepoint_scope(parts_, self, "InitialMark", [&] { return !thread_.is_in_cycle(); });
        safepoint_scope) {
      if (is_promotion_safe() && !collect_young(cause)) GenerationalCollector::collect({cause, Effort::kFull});
      run_initial_mark(cause);
    }
    if (should_wait) thread_.wait_for_cycle_end(self);
    return true;
  }

 private:
  enum class CycleState { kIdle, kMarking, kSweeping };

  Allocator& get_old_allocator(std::size_t budget_bytes) override {
    free_lists_.set_limit(budget_bytes == SIZE_MAX ? SIZE_MAX
                                                   : regions::excess(max_sizes_.old_bytes, get_old_humongous_bytes()));
    return free_lists_;
  }
  std::size_t get_old_used_bytes() const override {
    return regions::excess(GenerationalCollector::get_old_used_bytes(), free_lists_.get_free_bytes());
  }

  void on_old_humongous(Region& start) override {
    if (state_ == CycleState::kMarking) parts_.mark_bitmap.set_top_at_mark_start(start, start.end);
    if (!thread_.is_in_cycle()) thread_.wake_thread();
  }

  RememberedSet collect_old_to_young_slots() override {
    // An unswept dead object may point into memory that has been swept and used again.
    return cards_.collect_dirty_slots(state_ == CycleState::kSweeping,
                                      state_ == CycleState::kMarking ? &mod_union_table_ : nullptr);
  }

  void on_young_collection_end(Pause& pause, const EvacuationResult& result) override {
    for (Region* region : result.retained_regions) free_lists_.adopt_region(*region);
    trigger_.record_young_collection(pause.event.start - std::exchange(last_young_start_time_, pause.event.start),
                                     result.get_promoted_bytes());
    // Expands the old generation to avoid a full collection.
    if (get_old_used_bytes() > sizes_.old_bytes) resize_generations(0);
  }

  void on_full_collection_start(Pause& pause) override {
    if (state_ != CycleState::kIdle) {
      pause.event.debug_message =
          pause.event.cause == Cause::kAllocationFailure ? "Concurrent mode failure" : "Concurrent mode interrupted";
    }
    if (state_ == CycleState::kMarking) {
      for (const Region& region : parts_.regions.get_regions()) {
        if (region.kind != RegionKind::kFree) mod_union_table_.clear_cards(region.get_full_range());
      }
    }
    thread_.abort_cycle();
    state_ = CycleState::kIdle;
  }

  void on_full_collection_end(Pause&, Region*) override { free_lists_.rebuild_lists(); }

  bool is_cycle_due() const { return trigger_.should_start_cycle(get_old_used_bytes(), sizes_.old_bytes); }
  unsigned get_worker_count(const BoolFlag& parallel_flag) const { return *parallel_flag ? parts_.workers.count() : 1; }

  // `cause` is kNone unless the cycle was requested.
  void run_initial_mark(Cause cause = Cause::kNone) {
    TESSERA_ASSERT(state_ == CycleState::kIdle && marking_ == nullptr);
    cycle_cause_ = cause;
    Pause pause(parts_, PauseKind::kInitialMark, Cause::kNone);
    // The previous cycle swept every instance of the classes that it unloaded.
    if (recycle_class_ids()) parts_.host.invalidate_class_id_caches();
    pause.event.worker_count = get_worker_count(parallel_initial_mark);
    marking_ = std::make_unique<IncrementalUpdate>(pause, cards_, mod_union_table_, pause.event.worker_count,
                                                   *class_unloading);
    free_lists_.set_marking(true);
    state_ = CycleState::kMarking;
    thread_.begin_cycle(pause.event.id);
  }

  void run_cycle_if_due() {
    if (!thread_.is_in_cycle() && is_cycle_due()) {
      const SafepointScope safepoint_scope(parts_, thread_.get_mutator(), "InitialMark",
                                           [&] { return !thread_.is_in_cycle(); });
      if (safepoint_scope) run_initial_mark();
    }
    if (!thread_.is_in_cycle()) return;
    const base::Nanos start = base::get_uptime();
    if (run_cycle()) {
      trigger_.record_cycle(base::get_uptime() - start);
      parts_.reporter.record_cycle_end(cycle_cause_);
      const BlockedScope blocked(thread_.get_mutator());
      parts_.reporter.publish_events();
    }
    if (state_ != CycleState::kMarking)
      marking_.reset();  // young collections still need it if the heap is shutting down
    thread_.end_cycle();
  }

  bool run_cycle() {
    return thread_.run_phase("Concurrent Mark", [&] { mark_concurrently(); }) &&
           thread_.run_phase("Concurrent Preclean", [&] { preclean_cards(); }) && wait_for_empty_eden() &&
           thread_.run_pause(PauseKind::kRemark, [&](Pause& pause) { run_remark(pause); }) &&
           thread_.run_phase("Concurrent Sweep", [&] { sweep_regions(); }) &&
           thread_.run_phase("Concurrent Reset", [&] { state_ = CycleState::kIdle; });
  }

  void mark_concurrently() {
    thread_.mark_concurrently(marking_->get_marker(), [] {});
  }

  void preclean_cards() {
    for (Region& region : parts_.regions.get_regions()) {
      if (!thread_.yield_and_check()) return;
      // Only regions with a TAMS are stable between pauses.
      if (parts_.mark_bitmap.get_top_at_mark_start(region) == nullptr) continue;
      for (const Region& card_region :
           region.is_humongous() ? parts_.regions.get_humongous_regions(region) : std::span(&region, 1)) {
        marking_->preclean_region(card_region);
      }
    }
    mark_concurrently();
  }

  // The remark scans all of eden, so it is shortest just after a young collection.
  bool wait_for_empty_eden() {
    if (*scavenge_before_remark) {
      const SafepointScope safepoint_scope(parts_, thread_.get_mutator(), "ScavengeBeforeRemark",
                                           [&] { return thread_.yield_and_check(); });
      if (safepoint_scope) GenerationalCollector::collect({Cause::kCmsFinalRemark});
    }
    const auto should_keep_waiting = [&] {
      return cycle_cause_ == Cause::kNone && parts_.regions.get_used_bytes(RegionKind::kEden) > kMinPrecleanEdenBytes;
    };
    if (!should_keep_waiting()) return thread_.yield_and_check();
    return thread_.run_phase("Concurrent Abortable Preclean", [&] {
      const base::Nanos deadline = base::get_uptime() + base::from_ms(*max_preclean_ms);
      const std::uint64_t collection_count = parts_.collection_count;
      while (parts_.collection_count == collection_count && base::get_uptime() < deadline && should_keep_waiting() &&
             thread_.yield_and_check()) {
        const BlockedScope blocked(thread_.get_mutator());
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      preclean_cards();
    });
  }

  void run_remark(Pause& pause) {
    TESSERA_ASSERT(state_ == CycleState::kMarking);
    marking_->run_remark(pause, get_worker_count(parallel_remark));
    pause.begin_phase("Free Humongous Objects");
    for (Region* region : parts_.regions.snapshot({RegionKind::kHumongousStart})) {
      const bool is_live = parts_.mark_bitmap.is_live(Ref::at(region->bottom));
      parts_.mark_bitmap.reset_region(*region);
      if (!is_live) cards_.table.clear_cards(parts_.regions.release_region(*region));
    }
    free_lists_.set_marking(false);
    free_lists_.start_sweep();
    state_ = CycleState::kSweeping;
  }

  void sweep_regions() {
    while (thread_.yield_and_check() && free_lists_.sweep_next_region()) {
    }
  }

  FreeLists free_lists_;
  const regions::CardTable mod_union_table_;  // clean except while marking
  CycleTrigger trigger_;
  std::unique_ptr<IncrementalUpdate> marking_;
  std::atomic<CycleState> state_ = CycleState::kIdle;
  Cause cycle_cause_ = Cause::kNone;
  base::Nanos last_young_start_time_ = 0;
  ConcurrentThread thread_;
};

const CollectorRegistration registration({
    .name = "CMS",
    .selected = use_cms,
    .barrier = BarrierKind::kCard,
    .make = make_collector<Cms>,
    .long_name = "Concurrent Mark Sweep",
    .pools = {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
    .bean_names = {"ParNew", "ConcurrentMarkSweep"},
    .young_log_name = "ParNew",
    .old_log_name = "CMS",
    .adjust_flags = [] { max_tenuring_threshold.set_ergonomic_default(6); },
    .implied_flag = "UseParNewGC",
    .log_dialect = LogDialect::kCms,
    .has_byte_quotas = true,
});

}  // namespace
}  // namespace tessera::gc
