// An exponentially decaying average with its mean deviation, for predictions from recent measurements.
#pragma once

#include <algorithm>
#include <cmath>

namespace tessera::base {

class DecayingAverage {
 public:
  // `initial_value` is the mean until the first sample. `weight` is the weight of the newest sample.
  explicit DecayingAverage(double initial_value, double weight = 0.3) : mean_(initial_value), weight_(weight) {}

  void add_sample(double sample) {
    const double weight = std::max(weight_, 1.0 / ++sample_count_);
    if (sample_count_ > 1) deviation_ += weight * (std::abs(sample - mean_) - deviation_);
    mean_ += weight * (sample - mean_);
  }

  double get_mean() const { return mean_; }
  // The mean plus `deviation_count` mean deviations.
  double get_padded_mean(double deviation_count) const { return mean_ + deviation_count * deviation_; }
  bool has_samples() const { return sample_count_ != 0; }

 private:
  double mean_;
  double deviation_ = 0;
  double weight_;
  double sample_count_ = 0;
};

}  // namespace tessera::base
