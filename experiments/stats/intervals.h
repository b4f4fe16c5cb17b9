// 95% confidence intervals over runs. Runs are the independent samples; the pauses of one run are not.
#pragma once

#include <optional>
#include <vector>

namespace tessera::lab {

using Sample = std::vector<double>;

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  bool has_interval = false;  // false for a single run

  bool is_significantly_below(double limit) const { return has_interval && high < limit; }
  bool is_significantly_above(double limit) const { return has_interval && low > limit; }
  bool differs_significantly_from(double other) const {
    return is_significantly_below(other) || is_significantly_above(other);
  }
};

double compute_mean(const Sample& sample);
// Student's t interval. The sample is not empty.
Estimate estimate_mean(const Sample& sample);

struct SamplePair {
  Sample treatment;
  Sample baseline;
};

// The geometric mean, over the pairs, of mean(treatment) / mean(baseline). The interval is Welch's, on the logarithm of
// the ratio by the delta method. Returns nothing if any sample is empty or has a mean of zero or less.
std::optional<Estimate> estimate_ratio(const std::vector<SamplePair>& pairs);

}  // namespace tessera::lab
