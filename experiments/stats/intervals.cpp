#include "experiments/stats/intervals.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace tessera::lab {
namespace {

double get_t_critical_value(double degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(degrees_of_freedom), 0.975);
}

double compute_variance_of_mean(const Sample& sample) {
  const double sample_mean = compute_mean(sample);
  const auto count = static_cast<double>(sample.size());
  double squared_deviations = 0;
  for (const double value : sample) squared_deviations += (value - sample_mean) * (value - sample_mean);
  return squared_deviations / (count - 1) / count;
}

}  // namespace

double compute_mean(const Sample& sample) {
  return std::accumulate(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size());
}

Estimate estimate_mean(const Sample& sample) {
  const double sample_mean = compute_mean(sample);
  if (sample.size() < 2) return {sample_mean, sample_mean, sample_mean, false};
  const double margin =
      get_t_critical_value(static_cast<double>(sample.size() - 1)) * std::sqrt(compute_variance_of_mean(sample));
  return {sample_mean, sample_mean - margin, sample_mean + margin, true};
}

std::optional<Estimate> estimate_ratio(const std::vector<SamplePair>& pairs) {
  if (pairs.empty()) return std::nullopt;
  double log_sum = 0;
  double variance = 0;
  double satterthwaite_denominator = 0;  // the denominator of the effective degrees of freedom
  bool has_interval = true;
  for (const SamplePair& pair : pairs) {
    for (const Sample* sample : {&pair.treatment, &pair.baseline}) {
      if (sample->empty() || compute_mean(*sample) <= 0) return std::nullopt;
      has_interval = has_interval && sample->size() > 1;
      if (!has_interval) continue;
      const double relative_variance = compute_variance_of_mean(*sample) / std::pow(compute_mean(*sample), 2);
      variance += relative_variance;
      satterthwaite_denominator += relative_variance * relative_variance / static_cast<double>(sample->size() - 1);
    }
    log_sum += std::log(compute_mean(pair.treatment) / compute_mean(pair.baseline));
  }
  const double margin =
      has_interval && satterthwaite_denominator > 0
          ? get_t_critical_value(variance * variance / satterthwaite_denominator) * std::sqrt(variance)
          : 0;
  const auto to_geometric_mean = [&](double logarithm) {
    return std::exp(logarithm / static_cast<double>(pairs.size()));
  };
  return Estimate{to_geometric_mean(log_sum), to_geometric_mean(log_sum - margin), to_geometric_mean(log_sum + margin),
                  has_interval};
}

}  // namespace tessera::lab
