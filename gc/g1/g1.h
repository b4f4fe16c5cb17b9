// G1: evacuates all young regions, and as many old ones as the pause goal allows.
//
// A cycle starts with a young pause that promotes everything and takes the SATB snapshot. The concurrent thread marks,
// while the barrier enqueues overwritten references. Remark finishes the trace and unloads classes. The thread clears
// the weak references. Cleanup frees the empty regions and chooses the candidates, and the thread builds their
// remembered sets. Mixed pauses then evacuate them, highest score first. If the heap still fills up, it is compacted.
//
// g1.cpp has allocation and the evacuation pauses, and marking_cycle.cpp the cycle. G1Policy makes every decision.
#pragma once

#include <deque>

#include "gc/barrier/satb_barrier_set.h"
#include "gc/g1/dirty_card_set.h"
#include "gc/g1/policy.h"
#include "gc/g1/rebuild.h"
#include "gc/g1/remembered_sets.h"
#include "gc/parallel/concurrent_thread.h"

namespace tessera::gc {

class G1 final : public Collector {
 public:
  explicit G1(HeapParts& parts);

  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return eden_allocator_.allocate(min_bytes, requested_bytes);
  }
  Block allocate_object(std::size_t bytes, bool ignore_soft_limits) override;
  Block allocate_humongous(std::size_t bytes, bool ignore_soft_limits) override;
  Effort collect(const Request& request) override;
  bool collect_concurrently(Mutator& self, Cause cause) override;
  Sizing sizing() const override;

  void process_satb_buffer(std::span<const Ref> entries) override { marker_->enqueue_objects(entries); }
  void process_store_buffer(std::span<const std::uintptr_t> entries) override;
  bool try_dirty_card(Block slots) override;
  bool is_live_after_marking(Ref object) const override {
    return state_ != CycleState::kClearing || parts_.mark_bitmap.is_live(object);
  }

  std::unique_ptr<SlotCheck> make_slot_check() override {
    return remembered_sets_.make_slot_check(dirty_cards_, state_ != CycleState::kRebuilding);
  }
  void write_configuration(JsonWriter& json) const override;
  void start_threads() override { thread_.wake_thread(); }
  void stop_threads() override { thread_.stop_thread(); }

 private:
  enum class CycleState : std::uint8_t { kIdle, kMarking, kClearing, kRebuilding };

  void collect_young(Cause cause, bool marking_requested);
  PlanInput make_plan_input(bool marking_requested);
  Measurement evacuate_regions(Pause& pause, const PausePlan& plan);
  Measurement promote_in_place(Pause& pause);
  std::vector<Region*> find_reclaim_candidates();
  void collect_full(Cause cause, Effort effort);
  void drop_candidates();
  HeapState get_heap_state() const;
  void resize_heap(const Pause& pause, const Measurement& measurement);
  // Reports `measurement` to the policy, and applies the NextPlan that it returns.
  void plan_next_pause(Pause& pause, Measurement measurement);
  void update_next_plan(const NextInput& input);

  void set_marking_state(MarkingState state);
  void start_marking();
  void abort_marking();
  bool is_periodic_collection_due() const;
  void run_concurrent_work();
  void collect_if_store_buffer_full();
  void run_cycle();
  bool run_remark(Pause& pause);
  void clear_references();
  void run_cleanup(Pause& pause);
  void assist_concurrent_cycle(Pause& pause, base::Nanos pause_budget_ns);

  RegionTable& table_;
  const PolicySettings settings_;
  const std::unique_ptr<G1Policy> policy_;
  NextInput initial_input_;
  NextPlan next_plan_;
  BumpAllocator eden_allocator_;
  BumpAllocator old_allocator_;
  RememberedSets remembered_sets_;
  DirtyCardSet dirty_cards_{table_};
  RememberedSetRebuilder rebuilder_{parts_, remembered_sets_};
  std::deque<OldRegion> candidates_;

  std::atomic<std::int64_t> humongous_budget_bytes_ = 0;
  std::size_t humongous_bytes_after_pause_ = 0;
  std::atomic<bool> is_store_buffer_full_ = false;
  // GC time in the current window, for comparison with GCTimeRatio.
  base::Nanos window_start_time_ = 0;
  base::Nanos window_gc_time_ = 0;
  unsigned window_pause_count_ = 0;
  bool is_gc_time_excessive_ = false;
  base::Nanos last_pause_time_ = 0;

  // These change in pauses, or on the concurrent thread when no mutator can be using them.
  std::atomic<CycleState> state_ = CycleState::kIdle;
  std::unique_ptr<Marker> marker_;
  bool are_references_processed_ = false;
  base::Nanos unreported_cycle_time_ = 0;
  ConcurrentThread thread_;
};

}  // namespace tessera::gc
