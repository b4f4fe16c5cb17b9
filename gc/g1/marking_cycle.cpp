// G1's concurrent cycle, from the SATB snapshot until the candidates' remembered sets are complete.
#include <cstdlib>

#include "gc/g1/decision_log.h"
#include "gc/g1/flags.h"
#include "gc/g1/g1.h"

namespace tessera::gc {
namespace {

// The concurrent thread polls for a safepoint after this many references.
constexpr std::size_t kReferenceBatchSize = 256;
// The host searches all its code for retired class ids, which takes milliseconds however few there are.
constexpr std::size_t kMinRecycledIds = 2048;

}  // namespace

void G1::set_marking_state(MarkingState state) {
  // The registration selects BarrierKind::kSnapshotLog.
  static_cast<SatbBarrierSet&>(get_barrier_set()).set_marking_state(parts_.safepoints.get_threads(), state);
}

void G1::start_marking() {
  TESSERA_ASSERT(state_ == CycleState::kIdle && table_.get_young_bytes() == 0 && dirty_cards_.get_cards().empty());
  drop_candidates();
  for (Region* region : table_.snapshot({RegionKind::kOld, RegionKind::kHumongousStart})) {
    parts_.mark_bitmap.set_top_at_mark_start(*region, region->top);
  }
  marker_ = std::make_unique<Marker>(parts_, false);
  marker_->enqueue_roots();
  state_ = CycleState::kMarking;
  set_marking_state(kSatbMarking);
  thread_.begin_cycle(parts_.reporter.allocate_event_id());
}

void G1::abort_marking() {
  // Since remark the program has seen these referents as null, and their classes may have been unloaded.
  if (state_ == CycleState::kClearing && !are_references_processed_)
    process_references(parts_.workers, parts_.roots.pending_references, *marker_, parts_.workers.count());
  thread_.abort_cycle();
  state_ = CycleState::kIdle;
  set_marking_state(kNotMarking);
}

bool G1::is_periodic_collection_due() const {
  const base::Nanos period = base::from_ms(*g1_periodic_interval);
  if (period == 0 || base::get_uptime() - last_pause_time_ < period) return false;
  double load_average = 0;
  return *g1_periodic_load_threshold == 0 ||
         (getloadavg(&load_average, 1) == 1 && load_average <= *g1_periodic_load_threshold);
}

void G1::run_concurrent_work() {
  collect_if_store_buffer_full();
  if (is_periodic_collection_due()) {
    is_gc_time_excessive_ = false;
    collect_concurrently(thread_.get_mutator(), Cause::kPeriodic);
  }
  if (!thread_.is_in_cycle()) return;
  const base::Nanos start = base::get_uptime();
  if (thread_.run_phase("Concurrent Mark Cycle", [&] { run_cycle(); }))
    unreported_cycle_time_ = base::get_uptime() - start;
  if (state_ != CycleState::kMarking) marker_.reset();  // the barrier still needs it if the heap is shutting down
  thread_.end_cycle();
}

void G1::collect_if_store_buffer_full() {
  if (!is_store_buffer_full_.load(std::memory_order_relaxed)) return;
  const SafepointScope safepoint_scope(parts_, thread_.get_mutator(), "CollectForSlotLog",
                                       [&] { return is_store_buffer_full_.load(); });
  if (safepoint_scope) collect_young(Cause::kStoreBufferFull, false);
}

void G1::run_cycle() {
  for (bool is_finished = false; !is_finished;) {
    thread_.run_phase(
        "Concurrent Mark", [&] { thread_.mark_concurrently(*marker_, [&] { collect_if_store_buffer_full(); }); }, true);
    if (!thread_.run_pause(PauseKind::kRemark, [&](Pause& pause) { is_finished = run_remark(pause); })) return;
  }
  if (!are_references_processed_) thread_.run_phase("Concurrent Clear References", [&] { clear_references(); }, true);
  thread_.run_pause(PauseKind::kCleanup, [&](Pause& pause) { run_cleanup(pause); });
  const auto rebuild_remembered_sets = [&] {
    while (thread_.yield_and_check() && rebuilder_.run_step()) collect_if_store_buffer_full();
  };
  if (!candidates_.empty()) thread_.run_phase("Concurrent Rebuild Remembered Sets", rebuild_remembered_sets, true);
  const auto reset_marks = [&] {
    for (const Region& region : table_.get_regions()) {
      if (!thread_.yield_and_check()) return;
      parts_.mark_bitmap.reset_region(region);
    }
    state_ = CycleState::kIdle;
  };
  thread_.run_phase("Concurrent Cleanup for Next Mark", reset_marks, true);
}

// Returns false if draining the SATB entries exceeds a third of the pause goal. Concurrent marking then resumes.
bool G1::run_remark(Pause& pause) {
  TESSERA_ASSERT(state_ == CycleState::kMarking);
  pause.begin_phase("Finalize Marking");
  marker_->enqueue_roots();
  if (!marker_->drain_mark_stack(base::get_uptime() + settings_.goal_ns / 3)) return false;
  pause.verify_marking();
  // Weak references must be cleared before a finalizer's object is traced, and tracing needs the pause.
  are_references_processed_ = marker_->has_finalizable_objects();
  if (are_references_processed_) {
    pause.begin_phase("Reference Processing");
    process_references(parts_.workers, parts_.roots.pending_references, *marker_, parts_.workers.count());
  }
  pause.begin_phase("Class Unloading");
  marker_->sweep_roots_and_unload_classes();
  state_ = CycleState::kClearing;
  set_marking_state(kClearingWeak);
  return true;
}

// No mutator can see a dead referent meanwhile: weak loads check the mark bitmap.
void G1::clear_references() {
  std::vector<Ref> dead_references;
  for (const DiscoveredReferences* discovered : marker_->get_discovered_lists()) {
    for (std::span<const Ref> remaining :
         {std::span(discovered->weak_references), std::span(discovered->phantom_references)}) {
      while (!remaining.empty() && thread_.yield_and_check()) {
        const std::size_t batch_size = std::min(remaining.size(), kReferenceBatchSize);
        marker_->find_dead_references(0, remaining.first(batch_size), dead_references);
        gc::clear_references(parts_.roots.pending_references, dead_references);
        dead_references.clear();
        remaining = remaining.subspan(batch_size);
      }
    }
  }
}

void G1::run_cleanup(Pause& pause) {
  TESSERA_ASSERT(state_ == CycleState::kClearing && candidates_.empty());
  pause.begin_phase("Free Empty Regions");
  CandidateInput input;
  rebuilder_.clear_tasks();
  for (Region* region : table_.snapshot({RegionKind::kOld, RegionKind::kHumongousStart})) {
    const bool is_all_below_tams = parts_.mark_bitmap.get_top_at_mark_start(*region) == region->top &&
                                   region != old_allocator_.get_current_region();
    const auto live_bytes = static_cast<std::int64_t>(marker_->count_live_bytes(*region));
    if (is_all_below_tams && live_bytes == 0) {
      parts_.mark_bitmap.clear_top_at_mark_start(*region);
      table_.release_region(*region);
      continue;
    }
    rebuilder_.add_region(*region);
    if (is_all_below_tams && !region->is_humongous()) {
      input.regions.push_back(
          {region->index, live_bytes, static_cast<std::int64_t>(marker_->count_incoming_references(*region))});
    }
  }
  dirty_cards_.remove_freed_cards();
  if (recycle_class_ids(kMinRecycledIds)) parts_.host.invalidate_class_id_caches();
  state_ = CycleState::kRebuilding;
  set_marking_state(kNotMarking);

  pause.begin_phase("Choose Candidates");
  input.heap = get_heap_state();
  CandidateChoice choice = policy_->choose_candidates(input);
  for (const OldRegion& region : choice.regions)
    remembered_sets_.start_remembered_set(table_.get_regions()[region.index], region.incoming);
  candidates_.assign(choice.regions.begin(), choice.regions.end());
  log_decision(pause.event, "candidates", std::move(input), std::move(choice));
  plan_next_pause(pause, {.ended_marking = true});
  if (candidates_.empty()) rebuilder_.clear_tasks();
}

// The workers continue the concurrent thread's work until the pause has lasted `pause_budget_ns`.
void G1::assist_concurrent_cycle(Pause& pause, base::Nanos pause_budget_ns) {
  const base::Nanos deadline = base::get_uptime() + pause_budget_ns - pause.get_elapsed_time();
  if (pause.get_elapsed_time() >= pause_budget_ns) return;
  if (state_ == CycleState::kMarking) {
    pause.begin_phase("Help Marking");
    marker_->mark_until_deadline(deadline);
  } else if (state_ == CycleState::kRebuilding) {
    pause.begin_phase("Help Rebuilding");
    parts_.workers.run_tasks(parts_.workers.count(), [&](unsigned) {
      while (base::get_uptime() < deadline && rebuilder_.run_step()) {
      }
    });
  }
}

}  // namespace tessera::gc
