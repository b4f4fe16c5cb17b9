// G1's decisions. A policy maps input records to decision records: it has no heap pointer and no clock, so the event
// log can hold its whole input and tessera-replay can run any policy over it.
//
// G1Policy itself is the default. Another policy derives from it, overrides some decisions, and registers itself.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gc/g1/predictor.h"
#include "gc/g1/records.h"

namespace tessera::gc {

class G1Policy {
 public:
  explicit G1Policy(const PolicySettings& settings) : settings_(settings), predictor_(settings.workers) {}
  virtual ~G1Policy() = default;

  // G1's three entry points: at the start of a young or mixed pause, at the end of any pause but a remark, and at
  // cleanup.
  PausePlan plan_pause(const PlanInput& input);
  NextPlan plan_next_pause(const NextInput& input);
  CandidateChoice choose_candidates(const CandidateInput& input);

 protected:
  struct BoundedValue {
    std::int64_t value;
    const char* bound;  // the constraint that determined `value`, as named in docs/event-log.md

    void apply_upper_bound(double limit, const char* reason);
    void apply_lower_bound(double limit, const char* reason);
  };

  // The decisions.
  virtual BoundedValue compute_eden_bytes(const HeapState& heap) const;
  virtual std::int64_t choose_tenuring_threshold() const;
  virtual std::int64_t compute_survivor_bytes(std::int64_t eden_size_bytes) const;
  virtual bool should_promote_in_place(const PlanInput& input) const;
  virtual std::int64_t compute_marking_threshold(const HeapState& heap) const;
  virtual std::int64_t compute_marking_assist_ns(const HeapState& heap) const;
  // The number of `input.offered` regions to collect, given a young generation predicted to cost `young_ns`.
  virtual BoundedValue compute_old_region_count(const PlanInput& input, double young_ns) const;
  // Regions with a higher score are collected first.
  virtual double score(const OldRegion& region) const;

  // Helpers for the decisions.
  double predict_region_ns(const OldRegion& region) const {
    return predictor_.predict_old_ns(region.live_bytes, region.incoming);
  }
  BoundedValue count_regions_within_budget(const PlanInput& input, double budget_ns, std::int64_t min_count) const;
  void apply_young_limits(BoundedValue& eden, const HeapState& heap, std::int64_t min_percent) const;
  std::int64_t compute_threshold_from_ages() const;

  const PolicySettings settings_;
  Predictor predictor_;
  std::int64_t chosen_count_ = 0;  // at the last cleanup

 private:
  double get_target_ns() const;
  bool expects_high_survival() const;
  double compute_reserve_divisor(const HeapState& heap) const;

  std::vector<std::int64_t> age_table_;
  std::int64_t eden_bytes_ = 0;
  std::int64_t old_bytes_after_pause_ = 0;
  std::int64_t old_bytes_after_cleanup_ = 0;
  std::int64_t marking_threshold_bytes_ = INT64_MAX;
  std::int64_t in_place_run_length_ = 0;       // pauses to promote in place after an evacuation with high survival
  std::int64_t in_place_remaining_count_ = 0;  // of the current run
  std::int64_t survivorless_pause_count_ = 0;
};

using PolicyFactory = std::unique_ptr<G1Policy> (*)(const PolicySettings&);

// By name, as -XX:G1Policy takes it.
std::map<std::string, PolicyFactory>& get_policy_registry();
// Throws FlagError.
std::unique_ptr<G1Policy> make_policy(const std::string& name, const PolicySettings& settings);

// Define one as a global.
template <class Policy>
struct PolicyRegistration {
  explicit PolicyRegistration(const char* name) {
    get_policy_registry()[name] = [](const PolicySettings& settings) -> std::unique_ptr<G1Policy> {
      return std::make_unique<Policy>(settings);
    };
  }
};

}  // namespace tessera::gc
