#include "gc/g1/policy.h"

#include <algorithm>
#include <span>

#include "gc/evacuate/tenuring.h"
#include "gc/flags/flag.h"

namespace tessera::gc {
namespace {

const PolicyRegistration<G1Policy> registration("default");

// Pauses are planned to this fraction of the goal. The remainder is a margin for unpredictable delays, such as two
// workers scheduled on one processor.
constexpr double kTargetFraction = 0.5;
// Once pauses take only this fraction of the time, a larger eden costs more in cache misses and page faults than it
// saves. This bound never shrinks eden below kCachedEdenBytes, which fits a last-level cache.
constexpr double kNegligibleOverhead = 0.02;
constexpr double kCachedEdenBytes = 16 << 20;
// Above this survival rate, evacuating eden reclaims too little, so it is promoted in place.
constexpr double kHighEdenSurvivalRate = 0.75;
constexpr std::int64_t kMaxInPlaceRunLength = 8;
// Above this survival rate, aging in the survivor regions only adds a copy. The rate is measured again every
// kPausesBetweenProbes pauses.
constexpr double kLongLivedSurvivalRate = 0.85;
constexpr std::int64_t kPausesBetweenProbes = 16;
// A remembered slot takes 8 bytes: the candidates' sets may take 2% of the heap, and the store buffer 1%.
constexpr std::int64_t kHeapBytesPerCandidateSlot = 400;
constexpr double kHeapBytesPerBufferedSlot = 800;
constexpr std::int64_t kNearlyFullPercent = 75;
constexpr std::int64_t kMinSlotLimit = 32 << 10;
constexpr double kHeapBytesPerDirtyCard = 8 << 10;
// One thread's cost of marking one byte of the old generation and rebuilding remembered sets from it.
constexpr double kCycleNsPerByte = 1;

double apply_percent(std::int64_t total, std::int64_t percent) { return static_cast<double>(total) * percent / 100; }

}  // namespace

void G1Policy::BoundedValue::apply_upper_bound(double limit, const char* reason) {
  if (limit < value) *this = {static_cast<std::int64_t>(std::max(limit, 0.0)), reason};
}

void G1Policy::BoundedValue::apply_lower_bound(double limit, const char* reason) {
  if (limit > value) *this = {static_cast<std::int64_t>(limit), reason};
}

PausePlan G1Policy::plan_pause(const PlanInput& input) {
  const HeapState& heap = input.heap;
  const bool is_marking_due = heap.candidates == 0 && old_bytes_after_pause_ >= marking_threshold_bytes_;
  PausePlan pause_plan{.start_marking = !heap.in_cycle && (input.marking_requested || is_marking_due),
                       .old_bound = "none"};
  pause_plan.promote_in_place = heap.candidates == 0 && should_promote_in_place(input);
  pause_plan.tenuring_threshold = pause_plan.start_marking ? 0 : choose_tenuring_threshold();
  pause_plan.survivor_bytes = compute_survivor_bytes(std::max(eden_bytes_, heap.eden_bytes));
  double predicted_ns = pause_plan.promote_in_place ? predictor_.predict_fixed_ns()
                                                    : predictor_.predict_young_ns(heap.eden_bytes, heap.survivor_bytes,
                                                                                  count_slots_to_visit(heap));
  if (!input.offered.empty() && !pause_plan.start_marking) {
    const BoundedValue region_count = compute_old_region_count(input, predicted_ns);
    pause_plan.old_bound = region_count.bound;
    for (const OldRegion& region : std::span(input.offered).first(region_count.value)) {
      pause_plan.old_regions.push_back(region.index);
      predicted_ns += predict_region_ns(region);
    }
  }
  pause_plan.mark_until_ns = compute_marking_assist_ns(heap);
  pause_plan.predicted_ns = static_cast<std::int64_t>(predicted_ns);
  return pause_plan;
}

NextPlan G1Policy::plan_next_pause(const NextInput& input) {
  const Measurement& pause = input.pause;
  predictor_.record_pause(input);
  if (pause.evacuated) {
    age_table_ = pause.ages;
    survivorless_pause_count_ = input.heap.survivor_bytes == 0 ? survivorless_pause_count_ + 1 : 0;
    const bool is_survival_high = predictor_.get_last_eden_survival() >= kHighEdenSurvivalRate;
    in_place_remaining_count_ = in_place_run_length_ =
        is_survival_high ? std::clamp<std::int64_t>(in_place_run_length_ * 2, 2, kMaxInPlaceRunLength) : 0;
  } else if (pause.promoted_in_place) {
    in_place_remaining_count_ = std::max<std::int64_t>(in_place_remaining_count_ - 1, 0);
  }
  old_bytes_after_pause_ = input.heap.old_bytes;
  if (pause.ended_marking) old_bytes_after_cleanup_ = old_bytes_after_pause_;
  old_bytes_after_cleanup_ = std::min(old_bytes_after_cleanup_, old_bytes_after_pause_);

  const BoundedValue eden = compute_eden_bytes(input.heap);
  eden_bytes_ = eden.value;
  marking_threshold_bytes_ = compute_marking_threshold(input.heap);
  const double slots_within_budget =
      apply_percent(settings_.goal_ns, settings_.slot_time_percent) / predictor_.predict_ns_per_slot();
  const double slot_limit = std::min(slots_within_budget, settings_.max_heap_bytes / kHeapBytesPerBufferedSlot);
  // A card beyond the limit adds its slots to the store buffer at every copy, so cards get twice the time budget.
  const double card_limit =
      std::min(2 * slots_within_budget / kSlotsPerCard, settings_.max_heap_bytes / kHeapBytesPerDirtyCard);
  return {eden.value, eden.bound, marking_threshold_bytes_,
          input.heap.logged_slots + std::max(static_cast<std::int64_t>(slot_limit), kMinSlotLimit),
          settings_.copy_by_cards ? static_cast<std::int64_t>(card_limit) : 0};
}

CandidateChoice G1Policy::choose_candidates(const CandidateInput& input) {
  std::vector<OldRegion> ranked_regions;
  std::int64_t garbage_bytes = 0;
  for (OldRegion region : input.regions) {
    if (region.live_bytes > apply_percent(settings_.region_bytes, settings_.live_threshold_percent)) continue;
    region.predicted_ns = static_cast<std::int64_t>(predict_region_ns(region));
    garbage_bytes += settings_.region_bytes - region.live_bytes;
    ranked_regions.push_back(region);
  }
  std::ranges::stable_sort(ranked_regions, std::greater(), [&](const OldRegion& region) { return score(region); });

  // Garbage is tolerated only up to a quarter of the free space.
  const double allowed_waste_bytes =
      std::min(apply_percent(input.heap.capacity_bytes, settings_.waste_percent), input.heap.free_bytes / 4.0);
  std::int64_t slot_budget = std::max(settings_.max_heap_bytes / kHeapBytesPerCandidateSlot, kMinSlotLimit);
  // If a cycle frees too little of a nearly full heap, the next one starts too late, so the budget is doubled.
  if (input.heap.old_bytes > apply_percent(settings_.max_heap_bytes, kNearlyFullPercent)) slot_budget *= 2;
  CandidateChoice choice{.bound = "garbage"};
  for (const OldRegion& region : ranked_regions) {
    if (garbage_bytes <= allowed_waste_bytes) {
      choice.bound = "waste";
      break;
    }
    if (region.incoming > slot_budget) {
      choice.bound = "memory";
      continue;
    }
    slot_budget -= region.incoming;
    garbage_bytes -= settings_.region_bytes - region.live_bytes;
    choice.regions.push_back(region);
  }
  chosen_count_ = std::ssize(choice.regions);
  return choice;
}

double G1Policy::get_target_ns() const { return settings_.goal_ns * kTargetFraction; }

bool G1Policy::expects_high_survival() const { return settings_.promote_in_place && in_place_remaining_count_ > 0; }

G1Policy::BoundedValue G1Policy::compute_eden_bytes(const HeapState& heap) const {
  const double slot_ns_per_eden_byte = predictor_.predict_slots_per_eden_byte() * predictor_.predict_ns_per_slot();
  const double survivors_ns = predictor_.predict_young_ns(0, heap.survivor_bytes, 0);
  // Mixed pauses give half of their time to old regions.
  const double budget_ns = get_target_ns() * (heap.candidates != 0 && !heap.in_cycle ? 0.5 : 1) - survivors_ns;
  BoundedValue eden{settings_.max_heap_bytes, "goal"};
  eden.apply_upper_bound(budget_ns / (predictor_.predict_eden_survival() * predictor_.predict_ns_per_live_byte() +
                                      slot_ns_per_eden_byte + 1e-9),
                         "goal");
  if (settings_.worst_case_percent != 0) {
    const double worst_case_budget_ns = apply_percent(settings_.goal_ns, settings_.worst_case_percent) - survivors_ns;
    eden.apply_upper_bound(worst_case_budget_ns / (predictor_.predict_worst_ns_per_live_byte() + slot_ns_per_eden_byte),
                           "worst case");
  }
  if (settings_.small_eden) {
    // Eden at most doubles, because the first pauses copy the program's start-up data.
    const double useful_eden_bytes =
        std::min(predictor_.predict_allocation_per_pause() / kNegligibleOverhead, 2.0 * eden_bytes_);
    eden.apply_upper_bound(std::max(useful_eden_bytes, kCachedEdenBytes), "overhead");
  }
  // Between runs of promotion in place, a small eden samples the survival rate.
  if (settings_.promote_in_place && in_place_run_length_ != 0 && in_place_remaining_count_ == 0 && heap.candidates == 0)
    eden.value /= 4;
  apply_young_limits(eden, heap, 0);
  return eden;
}

void G1Policy::apply_young_limits(BoundedValue& eden, const HeapState& heap, std::int64_t min_percent) const {
  if (settings_.min_young_percent >= 0) min_percent = settings_.min_young_percent;
  double min_young_bytes =
      settings_.min_young_bytes != 0 ? settings_.min_young_bytes : apply_percent(heap.capacity_bytes, min_percent);
  double max_young_bytes = settings_.max_young_bytes != 0
                               ? settings_.max_young_bytes
                               : apply_percent(heap.capacity_bytes, settings_.max_young_percent);
  if (settings_.new_ratio != 0 && settings_.min_young_bytes == 0 && settings_.max_young_bytes == 0) {
    min_young_bytes = max_young_bytes = static_cast<double>(heap.capacity_bytes) / (settings_.new_ratio + 1);
  }
  eden.apply_upper_bound(max_young_bytes - heap.survivor_bytes, "maximum");
  eden.apply_lower_bound(min_young_bytes - heap.survivor_bytes, "minimum");
  if (min_young_bytes == max_young_bytes) eden.bound = "fixed";

  // Evacuation needs space for the survivors. When only the reserve is free, eden takes a fraction of it.
  const double spare_bytes = heap.free_bytes - apply_percent(heap.capacity_bytes, settings_.reserve_percent);
  eden.apply_upper_bound(
      std::max(spare_bytes / (1 + predictor_.predict_eden_survival()), heap.free_bytes / compute_reserve_divisor(heap)),
      "free space");
  // Clamps eden to kMinEdenBytes so that mutators progress when goal_ns is unreachable.
  constexpr std::int64_t kMinEdenBytes = 256 << 10;
  eden.apply_lower_bound(kMinEdenBytes, "minimum");
  if (eden.value > settings_.region_bytes) eden.value -= eden.value % settings_.region_bytes;
}

// If pauses must finish the cycle, their promotion must leave space for enough of them. Each eden takes the same
// fraction of the free space, so the number of pauses is about three times the divisor.
double G1Policy::compute_reserve_divisor(const HeapState& heap) const {
  constexpr double kMinDivisor = 4;
  if (!settings_.mark_in_pauses || !heap.in_cycle) return kMinDivisor;
  const double pause_count = heap.old_bytes * kCycleNsPerByte / (get_target_ns() * settings_.workers);
  return std::max(pause_count / 3 * predictor_.predict_eden_survival(), kMinDivisor);
}

std::int64_t G1Policy::compute_survivor_bytes(std::int64_t eden_size_bytes) const {
  const double bytes_within_budget = get_target_ns() / 2 / predictor_.predict_ns_per_live_byte();
  return static_cast<std::int64_t>(
      std::min<double>(bytes_within_budget, 2.0 * eden_size_bytes / settings_.survivor_ratio));
}

std::int64_t G1Policy::compute_threshold_from_ages() const {
  const double desired_survivor_bytes =
      apply_percent(compute_survivor_bytes(eden_bytes_), settings_.target_survivor_percent);
  return compute_tenuring_threshold(age_table_, static_cast<std::size_t>(desired_survivor_bytes),
                                    settings_.max_tenuring_threshold);
}

std::int64_t G1Policy::choose_tenuring_threshold() const {
  if (!settings_.tenure_early || predictor_.predict_survivor_survival() < kLongLivedSurvivalRate)
    return compute_threshold_from_ages();
  return survivorless_pause_count_ < kPausesBetweenProbes ? 0
                                                          : std::min<std::int64_t>(settings_.max_tenuring_threshold, 1);
}

// Promoted garbage is reclaimed only after the next marking, so free space must exceed the reserve.
bool G1Policy::should_promote_in_place(const PlanInput& input) const {
  return expects_high_survival() &&
         input.heap.free_bytes > apply_percent(input.heap.capacity_bytes, settings_.reserve_percent);
}

std::int64_t G1Policy::compute_marking_threshold(const HeapState& heap) const {
  const double configured_bytes = apply_percent(heap.capacity_bytes, settings_.marking_percent);
  if (!settings_.adaptive_marking) return static_cast<std::int64_t>(configured_bytes);
  // Twice what is promoted during a cycle: the mixed pauses after it take time too.
  const double usable_bytes = apply_percent(heap.capacity_bytes, 100 - 2 * settings_.reserve_percent);
  const double adaptive_bytes = predictor_.has_cycle_samples()
                                    ? usable_bytes - 2 * predictor_.predict_promotion_during_cycle()
                                    : configured_bytes;
  // Marking again before anything has been promoted would find nothing new.
  const double min_threshold_bytes = old_bytes_after_cleanup_ + (heap.capacity_bytes - old_bytes_after_cleanup_) / 8.0;
  return static_cast<std::int64_t>(std::max(adaptive_bytes, min_threshold_bytes));
}

// The alternative to assisting is a full collection, which would mark everything again in one pause.
std::int64_t G1Policy::compute_marking_assist_ns(const HeapState& heap) const {
  const std::int64_t available_bytes = heap.free_bytes + settings_.max_heap_bytes - heap.capacity_bytes;
  const bool is_cycle_behind =
      heap.in_cycle && available_bytes < apply_percent(settings_.max_heap_bytes, settings_.reserve_percent);
  return settings_.mark_in_pauses && is_cycle_behind ? static_cast<std::int64_t>(get_target_ns()) : 0;
}

G1Policy::BoundedValue G1Policy::compute_old_region_count(const PlanInput& input, double young_ns) const {
  const std::int64_t pause_count = settings_.mixed_count_target;
  // Rounded up, so that the cycle needs at most pause_count mixed pauses.
  const std::int64_t min_region_count = pause_count != 0 ? (chosen_count_ - 1) / pause_count + 1 : 1;
  return count_regions_within_budget(input, get_target_ns() - young_ns, min_region_count);
}

G1Policy::BoundedValue G1Policy::count_regions_within_budget(const PlanInput& input, double budget_ns,
                                                             std::int64_t min_count) const {
  const HeapState& heap = input.heap;
  double available_bytes = heap.free_bytes + settings_.max_heap_bytes - heap.capacity_bytes -
                           2 * settings_.region_bytes - heap.eden_bytes * predictor_.predict_eden_survival() -
                           heap.survivor_bytes;
  BoundedValue region_count{0, heap.candidates == std::ssize(input.offered) ? "candidates" : "maximum"};
  bool is_over_budget = false;
  for (const OldRegion& region : input.offered) {
    budget_ns -= predict_region_ns(region);
    available_bytes -= region.live_bytes;
    if (budget_ns < 0 && region_count.value >= std::max<std::int64_t>(min_count, 1))
      return {region_count.value, is_over_budget ? "minimum" : "goal"};
    if (available_bytes < 0 && region_count.value != 0) return {region_count.value, "free space"};
    is_over_budget = budget_ns < 0;
    ++region_count.value;
  }
  return region_count;
}

double G1Policy::score(const OldRegion& region) const {
  return static_cast<double>(settings_.region_bytes - region.live_bytes) / region.predicted_ns;
}

std::map<std::string, PolicyFactory>& get_policy_registry() {
  static std::map<std::string, PolicyFactory> policies;
  return policies;
}

std::unique_ptr<G1Policy> make_policy(const std::string& name, const PolicySettings& settings) {
  if (const auto it = get_policy_registry().find(name); it != get_policy_registry().end()) return it->second(settings);
  std::string message = "There is no G1Policy '" + name + "'; choose from:";
  for (const auto& [policy_name, factory] : get_policy_registry()) message += " " + policy_name;
  throw FlagError(message);
}

}  // namespace tessera::gc
