// Predicts the cost of future pauses from measured ones.
//
// The work of a pause is a weighted sum of what it copies and visits. The weights are fixed; the time per work unit and
// the work per byte of eden are estimated from measurements.
#pragma once

#include "base/average.h"
#include "gc/g1/records.h"

namespace tessera::gc {

// Scanning the 128 contiguous slots of a dirty card costs as much as visiting this many store buffer entries.
inline constexpr std::int64_t kSlotsPerCard = 40;

// Of a HeapState or a Measurement.
template <class Record>
std::int64_t count_slots_to_visit(const Record& record) {
  return record.logged_slots + record.copied_cards * kSlotsPerCard;
}

class Predictor {
 public:
  explicit Predictor(std::int64_t worker_count);

  void record_pause(const NextInput& input);

  // All predictions are padded by the recent deviation.
  double predict_fixed_ns() const { return fixed_ns_.get_padded_mean(1); }
  double predict_eden_survival() const;
  double predict_survivor_survival() const { return std::min(survivor_survival_.get_padded_mean(1), 1.0); }
  double predict_ns_per_live_byte() const { return predict_ns_per_work_unit() * work_per_byte_.get_padded_mean(1); }
  // Assumes that live objects are no larger than the typical Java object, regardless of recent measurements.
  double predict_worst_ns_per_live_byte() const;
  double predict_ns_per_slot() const;
  double predict_slots_per_eden_byte() const { return slots_per_eden_byte_.get_padded_mean(1); }
  double predict_young_ns(double eden_bytes, double survivor_bytes, double slot_count) const;
  double predict_old_ns(double live_bytes, double slot_count) const;

  double get_last_eden_survival() const { return last_eden_survival_; }
  // The bytes that the program allocates in the duration of one evacuation.
  double predict_allocation_per_pause() const { return allocated_per_pause_.get_mean(); }
  bool has_cycle_samples() const { return cycle_ns_.has_samples(); }
  double predict_promotion_during_cycle() const { return promotion_rate_ * cycle_ns_.get_padded_mean(2); }

 private:
  double predict_ns_per_work_unit() const { return ns_per_work_unit_.get_padded_mean(1.5); }
  void record_evacuation(const Measurement& pause);
  void record_allocation(const NextInput& input);
  void record_promotion(const NextInput& input);

  base::DecayingAverage fixed_ns_{100'000};
  base::DecayingAverage ns_per_work_unit_;
  base::DecayingAverage old_ns_per_work_unit_;
  base::DecayingAverage work_per_byte_;
  base::DecayingAverage eden_survival_{1};
  double last_eden_survival_ = 1;
  base::DecayingAverage survivor_survival_{0.5, 0.5};
  base::DecayingAverage slots_per_eden_byte_{0};
  base::DecayingAverage allocated_per_pause_{0};
  std::int64_t eden_start_ns_ = 0;
  base::DecayingAverage cycle_ns_{0};
  double promotion_rate_ = 0;  // bytes per nanosecond: a decaying maximum
  std::int64_t window_start_ns_ = 0;
  std::int64_t window_bytes_ = 0;
};

}  // namespace tessera::gc
