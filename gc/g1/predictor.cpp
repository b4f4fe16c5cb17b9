#include "gc/g1/predictor.h"

#include <utility>

namespace tessera::gc {
namespace {

// Work units, roughly nanoseconds of one thread, from the evacuation benchmark.
constexpr double kByteWork = 0.1;
constexpr double kObjectWork = 10;
constexpr double kSlotWork = 1;
constexpr double kLiveSlotWork = 10;
constexpr double kReferenceWork = 10;
constexpr double kTypicalWorkPerByte = kByteWork + kObjectWork / 40;

// A pause with less work is dominated by its fixed cost.
constexpr double kMinSampleWork = 200'000;
// Clamps samples, so that one pause in which a thread was descheduled does not shrink eden for long.
constexpr double kMaxOutlierFactor = 2;
constexpr std::int64_t kRateWindowNs = 40'000'000;
constexpr double kRateDecay = 0.99;

}  // namespace

Predictor::Predictor(std::int64_t worker_count)
    : ns_per_work_unit_(2 / std::sqrt(worker_count)),
      old_ns_per_work_unit_(ns_per_work_unit_.get_mean() * 1.5),
      work_per_byte_(2 * kTypicalWorkPerByte) {}

void Predictor::record_pause(const NextInput& input) {
  if (input.pause.cycle_ns != 0) cycle_ns_.add_sample(input.pause.cycle_ns);
  if (input.pause.evacuated) record_evacuation(input.pause);
  record_allocation(input);
  record_promotion(input);
}

void Predictor::record_evacuation(const Measurement& pause) {
  if (pause.eden_bytes != 0) {
    last_eden_survival_ = static_cast<double>(pause.eden_live_bytes) / pause.eden_bytes;
    eden_survival_.add_sample(last_eden_survival_);
    slots_per_eden_byte_.add_sample(static_cast<double>(count_slots_to_visit(pause)) / pause.eden_bytes);
  }
  if (pause.survivor_bytes != 0) {
    survivor_survival_.add_sample(static_cast<double>(pause.survivor_live_bytes) / pause.survivor_bytes);
  }

  const double young_live_bytes = pause.eden_live_bytes + pause.survivor_live_bytes;
  const double slot_work = count_slots_to_visit(pause) * kSlotWork;
  const double variable_ns = std::max(pause.duration_ns - fixed_ns_.get_mean(), 0.0);
  const auto add_cost_sample = [](base::DecayingAverage& average, double sample) {
    average.add_sample(
        std::clamp(sample, average.get_mean() / (2 * kMaxOutlierFactor), average.get_mean() * kMaxOutlierFactor));
  };
  if (pause.old_live_bytes != 0) {
    const double old_work = pause.old_live_bytes * work_per_byte_.get_mean() + pause.old_slots * kLiveSlotWork;
    const double young_work = young_live_bytes * work_per_byte_.get_mean() + slot_work;
    if (old_work > std::max(kMinSampleWork, young_work / 4)) {
      add_cost_sample(old_ns_per_work_unit_, (variable_ns - young_work * ns_per_work_unit_.get_mean()) / old_work);
    }
    return;
  }
  const double copy_work = young_live_bytes * kByteWork + pause.objects * kObjectWork +
                           pause.live_slots * kLiveSlotWork + pause.references * kReferenceWork;
  if (copy_work + slot_work < kMinSampleWork) {
    fixed_ns_.add_sample(std::clamp(pause.duration_ns - (copy_work + slot_work) * ns_per_work_unit_.get_mean(),
                                    10'000.0, fixed_ns_.get_mean() * kMaxOutlierFactor));
    return;
  }
  add_cost_sample(ns_per_work_unit_, variable_ns / (copy_work + slot_work));
  if (copy_work >= kMinSampleWork) work_per_byte_.add_sample(copy_work / young_live_bytes);
}

void Predictor::record_allocation(const NextInput& input) {
  const Measurement& pause = input.pause;
  if (input.heap.eden_bytes != 0) return;
  const double running_ns = input.heap.time_ns - pause.duration_ns - std::exchange(eden_start_ns_, input.heap.time_ns);
  if (pause.evacuated && running_ns > 0)
    allocated_per_pause_.add_sample(pause.eden_bytes / running_ns * pause.duration_ns);
}

void Predictor::record_promotion(const NextInput& input) {
  window_bytes_ += input.pause.promoted_bytes;
  const std::int64_t window_ns = input.heap.time_ns - window_start_ns_;
  if (window_ns < kRateWindowNs) return;
  promotion_rate_ = std::max(promotion_rate_ * kRateDecay, static_cast<double>(window_bytes_) / window_ns);
  window_start_ns_ = input.heap.time_ns;
  window_bytes_ = 0;
}

double Predictor::predict_eden_survival() const {
  return std::min(std::max(eden_survival_.get_padded_mean(2), last_eden_survival_), 1.0);
}

double Predictor::predict_worst_ns_per_live_byte() const {
  return ns_per_work_unit_.get_mean() * std::max(work_per_byte_.get_mean(), kTypicalWorkPerByte);
}

double Predictor::predict_ns_per_slot() const { return predict_ns_per_work_unit() * kSlotWork; }

double Predictor::predict_young_ns(double eden_bytes, double survivor_bytes, double slot_count) const {
  const double live_bytes = eden_bytes * predict_eden_survival() + survivor_bytes * predict_survivor_survival();
  return predict_fixed_ns() + live_bytes * predict_ns_per_live_byte() + slot_count * predict_ns_per_slot();
}

double Predictor::predict_old_ns(double live_bytes, double slot_count) const {
  constexpr double kRegionNs = 2000;
  return kRegionNs + old_ns_per_work_unit_.get_padded_mean(1.5) *
                         (live_bytes * work_per_byte_.get_mean() + slot_count * kLiveSlotWork);
}

}  // namespace tessera::gc
