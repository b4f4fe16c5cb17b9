#include "gc/g1/g1.h"

#include "gc/allocate/capacity.h"
#include "gc/allocate/humongous.h"
#include "gc/compact/compaction.h"
#include "gc/g1/decision_log.h"
#include "gc/g1/flags.h"
#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

using regions::excess;
using regions::kHasRememberedSet;

const CollectorRegistration registration({
    .name = "G1",
    .selected = use_g1,
    .barrier = BarrierKind::kSnapshotLog,
    .make = make_collector<G1>,
    .pools = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
    .bean_names = {"G1 Young Generation", "G1 Old Generation"},
    .young_bean_manages_old = true,
    .adjust_flags = adjust_g1_flags,
    .log_dialect = LogDialect::kG1,
});

}  // namespace

G1::G1(HeapParts& parts)
    : Collector(parts),
      table_(parts.regions),
      settings_(make_policy_settings()),
      policy_(make_policy(*g1_policy, settings_)),
      eden_allocator_(table_, RegionKind::kEden),
      old_allocator_(table_, RegionKind::kOld),
      remembered_sets_(table_),
      thread_(parts, [this] { run_concurrent_work(); }, base::from_ms(*g1_periodic_interval) / 2) {
  table_.set_capacity(std::max(table_.get_capacity_bytes(), *new_size + *new_size / 4));
  initial_input_.heap = get_heap_state();
  update_next_plan(initial_input_);
}

void G1::write_configuration(JsonWriter& json) const {
  json.member("policy", *g1_policy);
  json.member("settings", settings_);
  write_decision(json, "next", initial_input_, next_plan_);
}

Sizing G1::sizing() const {
  return {.eden = static_cast<std::size_t>(next_plan_.eden_bytes),
          .survivor_bytes = table_.get_region_count(RegionKind::kSurvivor) * table_.get_region_bytes(),
          .max = {-1, -1, static_cast<std::int64_t>(table_.max_bytes())}};
}

Block G1::allocate_object(std::size_t bytes, bool ignore_soft_limits) {
  if (ignore_soft_limits && std::cmp_greater(bytes, next_plan_.eden_bytes)) eden_allocator_.set_budget(bytes);
  return eden_allocator_.allocate(bytes, bytes);
}

Block G1::allocate_humongous(std::size_t bytes, bool ignore_soft_limits) {
  const std::int64_t remaining_bytes = humongous_budget_bytes_ -= regions::round_up(bytes, table_.get_region_bytes());
  if (remaining_bytes < 0 && !ignore_soft_limits) return {};
  return allocate_humongous_block(table_, bytes, *eager_reclaim_humongous ? kHasRememberedSet : 0);
}

void G1::process_store_buffer(std::span<const std::uintptr_t> entries) {
  // A barrier cannot reach a safepoint, and the program may not be allocating, so the concurrent thread starts the
  // pause.
  if (std::cmp_greater(remembered_sets_.add_buffered_slots(entries), next_plan_.slot_limit) &&
      !is_store_buffer_full_.exchange(true))
    thread_.wake_thread();
}

bool G1::try_dirty_card(Block slots) {
  if (dirty_cards_.is_dirty(slots.start)) return true;
  if (slots.size() != regions::kCardBytes || !dirty_cards_.record_copy(slots)) return false;
  if (state_ == CycleState::kMarking) marker_->enqueue_objects(to_ref_span(slots));
  dirty_cards_.add_card(slots);
  return true;
}

Effort G1::collect(const Request& request) {
  const bool is_allocation = request.cause == Cause::kAllocationFailure;
  if (request.effort != Effort::kYoung) {
    collect_full(is_allocation ? Cause::kCompactionPause : request.cause, request.effort);
    return request.effort;
  }
  const Cause cause = is_humongous(table_, request.bytes) ? Cause::kHumongousAllocation : Cause::kEvacuationPause;
  collect_young(is_allocation ? cause : request.cause, false);
  return Effort::kYoung;
}

bool G1::collect_concurrently(Mutator& self, Cause cause) {
  // A cycle that is already running may retain floating garbage.
  const bool should_wait = cause == Cause::kSystemGc;
  if (should_wait) thread_.wait_for_cycle_end(self);
  if (const SafepointScope safepoint_scope(parts_, self, "StartMarking", [&] { return !thread_.is_in_cycle(); });
      safepoint_scope) {
    collect_young(cause, true);
  }
  if (should_wait) thread_.wait_for_cycle_end(self);
  return true;
}

HeapState G1::get_heap_state() const {
  const auto to_int64 = [](std::size_t value) { return static_cast<std::int64_t>(value); };
  return {.time_ns = base::get_uptime(),
          .capacity_bytes = to_int64(table_.get_capacity_bytes()),
          .free_bytes = to_int64(table_.get_capacity_bytes() - table_.taken_bytes()),
          .eden_bytes = to_int64(table_.get_used_bytes(RegionKind::kEden)),
          .survivor_bytes = to_int64(table_.get_used_bytes(RegionKind::kSurvivor)),
          .old_bytes = to_int64(table_.get_region_count(RegionKind::kOld) * table_.get_region_bytes() +
                                table_.get_humongous_bytes()),
          .logged_slots = to_int64(remembered_sets_.young_set.size()),
          .copied_cards = to_int64(dirty_cards_.get_cards().size()),
          .in_cycle = thread_.is_in_cycle(),
          .candidates = to_int64(candidates_.size())};
}

PlanInput G1::make_plan_input(bool marking_requested) {
  std::erase_if(candidates_, [&](const OldRegion& region) {
    return !table_.get_regions()[region.index].has_state(kHasRememberedSet);
  });
  PlanInput input{get_heap_state(), marking_requested};
  if (input.heap.in_cycle) return input;
  const std::size_t max_region_count =
      std::max<std::size_t>(table_.get_regions().size() * settings_.max_old_percent / 100, 1);
  for (std::size_t index = 0; index < std::min(candidates_.size(), max_region_count); ++index) {
    const OldRegion& region = candidates_[index];
    input.offered.push_back({region.index, region.live_bytes,
                             static_cast<std::int64_t>(table_.get_regions()[region.index].remembered_set.size())});
  }
  return input;
}

void G1::collect_young(Cause cause, bool marking_requested) {
  Pause pause(parts_, PauseKind::kYoung, cause);
  pause.begin_phase("Pre Evacuate Collection Set");
  if (marking_requested) drop_candidates();
  PlanInput input = make_plan_input(marking_requested);
  PausePlan plan = policy_->plan_pause(input);
  const bool is_mixed = !plan.old_regions.empty();
  pause.event.kind = is_mixed ? PauseKind::kMixed : PauseKind::kYoung;
  pause.event.subtitle = plan.start_marking ? "Concurrent Start" : (is_mixed ? "Mixed" : "Normal");
  pause.event.next_tenuring_threshold = plan.tenuring_threshold;
  pause.event.desired_survivor_bytes = plan.survivor_bytes * settings_.target_survivor_percent / 100;

  Measurement measurement = plan.promote_in_place ? promote_in_place(pause) : evacuate_regions(pause, plan);
  measurement.eden_bytes = input.heap.eden_bytes;
  measurement.survivor_bytes = input.heap.survivor_bytes;
  measurement.logged_slots = input.heap.logged_slots;
  measurement.copied_cards = input.heap.copied_cards;
  measurement.promoted_bytes =
      pause.event.promoted_bytes + excess(table_.get_humongous_bytes(), humongous_bytes_after_pause_);
  if (plan.start_marking) {
    pause.begin_phase("Mark Roots");
    start_marking();
  }
  eden_allocator_.restart();
  const base::Nanos pause_budget_ns = plan.mark_until_ns;
  log_decision(pause.event, "plan", std::move(input), std::move(plan));
  plan_next_pause(pause, std::move(measurement));
  assist_concurrent_cycle(pause, pause_budget_ns);
}

Measurement G1::evacuate_regions(Pause& pause, const PausePlan& plan) {
  Measurement measurement{.evacuated = true};
  RememberedSet slots(std::move(remembered_sets_.young_set));
  std::vector<Region*> regions = table_.snapshot({RegionKind::kEden, RegionKind::kSurvivor});
  for (const std::int64_t index : plan.old_regions) {
    Region& region = *regions.emplace_back(&table_.get_regions()[index]);
    measurement.old_slots += region.remembered_set.size();
    slots.splice_from(region.remembered_set);
    candidates_.pop_front();
  }
  BumpAllocator survivors(table_, RegionKind::kSurvivor);
  survivors.set_budget(plan.survivor_bytes);
  // Scanning the dirty cards in each pause is cheaper than adding their slots to the candidates' remembered sets.
  const bool should_keep_cards = !candidates_.empty();
  EvacuationResult result = evacuate(pause, {.regions = std::move(regions),
                                             .slots = slots,
                                             .survivors = survivors,
                                             .old = old_allocator_,
                                             .tenuring_threshold = static_cast<unsigned>(plan.tenuring_threshold),
                                             .reclaim_candidates = find_reclaim_candidates(),
                                             .slot_ranges = dirty_cards_.get_cards(),
                                             .remember_slot_ranges = !should_keep_cards});
  if (!should_keep_cards) dirty_cards_.clear_cards();
  dirty_cards_.remove_freed_cards();
  remembered_sets_.add_evacuation_slots(result);
  measurement.eden_live_bytes = result.source_bytes[0];
  measurement.survivor_live_bytes = result.get_young_live_bytes() - result.source_bytes[0];
  measurement.old_live_bytes = result.old_bytes;
  measurement.objects = result.objects;
  measurement.references = result.reference_count;
  measurement.live_slots = result.live_slot_count;
  measurement.ages.assign(result.survivor_bytes.begin(), result.survivor_bytes.end());
  return measurement;
}

// Nothing is traced, so no remembered set is updated: no region may have one afterwards.
Measurement G1::promote_in_place(Pause& pause) {
  pause.begin_phase("Promote In Place");
  pause.event.promoted_bytes = table_.get_young_bytes();
  for (Region* region : table_.snapshot({RegionKind::kEden, RegionKind::kSurvivor}))
    table_.set_region_kind(*region, RegionKind::kOld);
  for (Region& region : table_.list(RegionKind::kHumongousStart)) region.drop_remembered_set();
  remembered_sets_.young_set.clear();
  dirty_cards_.clear_cards();
  parts_.roots.update_recent(false);
  return {.promoted_in_place = true};
}

std::vector<Region*> G1::find_reclaim_candidates() {
  std::vector<Region*> reclaim_candidates;
  for (Region& region : table_.list(RegionKind::kHumongousStart)) {
    if (!region.has_state(kHasRememberedSet) || remembered_sets_.is_referenced(region)) continue;
    // The concurrent thread may be about to read the references in it.
    const Ref object = Ref::at(region.bottom);
    const bool may_be_scanned = state_ == CycleState::kRebuilding || parts_.mark_bitmap.is_below_tams(object);
    if (!may_be_scanned || !can_hold_refs(layout_of(object))) reclaim_candidates.push_back(&region);
  }
  return reclaim_candidates;
}

void G1::drop_candidates() {
  for (const OldRegion& region : std::exchange(candidates_, {}))
    table_.get_regions()[region.index].drop_remembered_set();
}

void G1::collect_full(Cause cause, Effort effort) {
  Pause pause(parts_, PauseKind::kFull, cause);
  abort_marking();
  drop_candidates();
  remembered_sets_.young_set.clear();
  dirty_cards_.clear_cards();
  old_allocator_.restart(
      compact_heap(pause, {effort == Effort::kLastResort, parts_.workers.compute_worker_count(table_.taken_bytes())}));
  eden_allocator_.restart();
  plan_next_pause(pause, {.ended_marking = true});
}

void G1::resize_heap(const Pause& pause, const Measurement& measurement) {
  constexpr unsigned kWindowPauseCount = 4;
  const base::Nanos now = base::get_uptime();
  std::size_t capacity_bytes = table_.get_capacity_bytes();
  // Cycle time counts half, because it uses a processor but does not stop the mutators.
  window_gc_time_ += measurement.duration_ns + measurement.cycle_ns / 2;
  if (pause.event.cause != Cause::kSystemGc && ++window_pause_count_ == kWindowPauseCount) {
    is_gc_time_excessive_ = window_gc_time_ * (1.0 + *gc_time_ratio) > now - window_start_time_;
    // Expansion helps only if free space limited eden, or if a cycle is running.
    const bool is_space_limited =
        next_plan_.eden_bound == "free space" || next_plan_.eden_bound == "maximum" || thread_.is_in_cycle();
    if (is_gc_time_excessive_ && is_space_limited) capacity_bytes += capacity_bytes / 2;
    window_start_time_ = now;
    window_gc_time_ = window_pause_count_ = 0;
  }
  if (measurement.ended_marking) {
    const std::size_t ratio_capacity_bytes = compute_capacity(table_.taken_bytes(), capacity_bytes);
    const bool can_shrink = !is_gc_time_excessive_ || pause.event.cause == Cause::kSystemGc;
    capacity_bytes = std::max({ratio_capacity_bytes, can_shrink ? 0 : capacity_bytes, *min_heap_size});
  }
  const std::size_t allocated_bytes = table_.taken_bytes();
  table_.set_capacity(
      std::max(capacity_bytes, allocated_bytes + std::max(allocated_bytes / 4, *new_size + *new_size / 4)));
}

void G1::plan_next_pause(Pause& pause, Measurement measurement) {
  measurement.duration_ns = pause.get_elapsed_time();
  measurement.cycle_ns = std::exchange(unreported_cycle_time_, 0);
  resize_heap(pause, measurement);
  NextInput input{std::move(measurement), get_heap_state()};
  update_next_plan(input);
  log_decision(pause.event, "next", std::move(input), next_plan_);
}

void G1::update_next_plan(const NextInput& input) {
  const HeapState& heap = input.heap;
  next_plan_ = policy_->plan_next_pause(input);
  eden_allocator_.set_budget(excess(next_plan_.eden_bytes, heap.eden_bytes));
  // Humongous allocation triggers a pause when it has used `spare_bytes`, or may have reached the marking threshold.
  const std::int64_t spare_bytes =
      heap.free_bytes - next_plan_.eden_bytes - heap.capacity_bytes * settings_.reserve_percent / 100;
  const std::int64_t bytes_until_marking = next_plan_.marking_threshold_bytes - heap.old_bytes;
  humongous_budget_bytes_ =
      std::min(std::max(spare_bytes, heap.free_bytes / 4), std::max(bytes_until_marking, heap.capacity_bytes / 10));
  humongous_bytes_after_pause_ = table_.get_humongous_bytes();
  dirty_cards_.set_limit(next_plan_.card_limit);
  is_store_buffer_full_ = false;
  last_pause_time_ = heap.time_ns;
}

}  // namespace tessera::gc
