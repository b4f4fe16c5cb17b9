// One marking of the objects below TAMS (see MarkBitmap), in pauses or concurrently, on any number of workers. It
// traces from the objects that are enqueued; the collector is responsible for the mutators' concurrent stores.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/pause/pause.h"  // IWYU pragma: export
#include "gc/references/reference_processing.h"
#include "gc/workers/work_stack.h"

namespace tessera::gc {

class Marker final : public ReferenceTracer {
 public:
  // In a pause.
  Marker(TracingServices& services, bool clear_soft_references);

  // Queues the objects that are not yet known to be live. Thread-safe, and the span may be part of an array.
  void enqueue_objects(std::span<const Ref> objects);
  // In a pause.
  void enqueue_roots(bool include_weak_in_marking = false);
  // Enqueues again the targets of those slots of the live `object` that lie in `range`.
  void rescan_object(unsigned worker, Ref object, Block range);
  // Call it after a series of rescan_object calls.
  void flush_local_stack(unsigned worker);

  // One worker's marking loop. If `should_continue` returns false, the remaining tasks stay queued.
  void run_worker(StealingGroup& group, unsigned worker, base::FunctionRef<bool()> should_continue);
  // In a pause. Returns false if `deadline` passed first.
  bool drain_mark_stack(base::Nanos deadline = INT64_MAX);
  // In a pause, while the concurrent workers are stopped inside `should_continue`: continues from their stacks.
  void mark_until_deadline(base::Nanos deadline);
  bool is_drained();
  void set_pause_worker_count(unsigned worker_count) { pause_worker_count_ = worker_count; }

  // In a pause, when the trace is complete and reference processing is done or can be deferred: clears the dead slots
  // of the kWeak and kWeakInMarking root tables, and calls Host::unload_classes.
  void sweep_roots_and_unload_classes();
  // Whether a discovered final reference has an unmarked referent, which must still be traced.
  bool has_finalizable_objects();

  std::size_t count_live_bytes(const Region& region) const;
  // The number of traced references from other regions to objects below the TAMS of `region`.
  std::size_t count_incoming_references(const Region& region) const;

  std::vector<DiscoveredReferences*> get_discovered_lists() override;
  void find_dead_references(unsigned worker, std::span<const Ref> references,
                            std::vector<Ref>& dead_references) override;
  void trace_referents(std::span<const Ref> references) override;

 private:
  struct RegionCounts {
    std::uint32_t live_words = 0;
    std::uint32_t incoming_count = 0;
  };
  struct alignas(64) WorkerState {
    WorkStack stack;
    PrefetchQueue<16> prefetch_queue;
    std::vector<RegionCounts> region_counts;  // indexed by address >> region_shift_
    DiscoveredReferences discovered;
  };

  void trace_slot(WorkerState& worker_state, Slot slot);
  void discover_or_trace_referent(WorkerState& worker_state, Ref reference, const Layout& layout);
  void trace_mirror(WorkerState& worker_state, const Layout& layout);
  void scan_object(WorkerState& worker_state, Ref object);
  void scan_array_chunk(WorkerState& worker_state, Task task);
  bool refill_local_stack(WorkStack& stack);
  std::size_t sum_worker_counts(const Region& region, std::uint32_t RegionCounts::* counter) const;

  TracingServices& services_;
  MarkBitmap& mark_bitmap_;
  const unsigned region_shift_;
  const SoftReferencePolicy soft_policy_;
  unsigned pause_worker_count_ = services_.workers.count();
  bool is_discovery_enabled_ = true;
  std::deque<WorkerState> worker_states_;
  base::Mutex<base::LockRank::kGlobalMarkStack> global_mark_stack_lock_;
  std::deque<Task> global_mark_stack_;
};

}  // namespace tessera::gc
