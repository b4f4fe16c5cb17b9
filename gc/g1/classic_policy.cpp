// -XX:G1Policy=classic: the rules that HotSpot's G1 documents, for study. Pauses are planned to use the whole pause
// goal, the minimum young size overrides the goal, all live young objects are copied, and each mixed pause takes a
// fixed fraction of the candidates regardless of cost.
#include "gc/g1/policy.h"

namespace tessera::gc {
namespace {

class ClassicPolicy final : public G1Policy {
 public:
  using G1Policy::G1Policy;

 private:
  static constexpr std::int64_t kMinYoungPercent = 5;
  static constexpr std::int64_t kMixedPauseCount = 8;

  BoundedValue compute_eden_bytes(const HeapState& heap) const override {
    const double budget_ns =
        settings_.goal_ns - predictor_.predict_young_ns(0, heap.survivor_bytes, count_slots_to_visit(heap));
    const double ns_per_eden_byte =
        predictor_.predict_young_ns(1, 0, predictor_.predict_slots_per_eden_byte()) - predictor_.predict_fixed_ns();
    BoundedValue eden{settings_.max_heap_bytes, "goal"};
    eden.apply_upper_bound(heap.candidates != 0 && !heap.in_cycle ? 0 : budget_ns / (ns_per_eden_byte + 1e-9), "goal");
    apply_young_limits(eden, heap, kMinYoungPercent);
    return eden;
  }

  std::int64_t compute_survivor_bytes(std::int64_t eden_size_bytes) const override {
    return eden_size_bytes / settings_.survivor_ratio;
  }
  std::int64_t choose_tenuring_threshold() const override { return compute_threshold_from_ages(); }
  bool should_promote_in_place(const PlanInput&) const override { return false; }
  std::int64_t compute_marking_assist_ns(const HeapState&) const override { return 0; }

  BoundedValue compute_old_region_count(const PlanInput& input, double young_ns) const override {
    const std::int64_t pause_count =
        settings_.mixed_count_target != 0 ? settings_.mixed_count_target : kMixedPauseCount;
    return count_regions_within_budget(input, settings_.goal_ns - young_ns,
                                       (chosen_count_ + pause_count - 1) / pause_count);
  }
};

const PolicyRegistration<ClassicPolicy> registration("classic");

}  // namespace
}  // namespace tessera::gc
