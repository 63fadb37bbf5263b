#include "analysis/paired_runs.h"

#include <array>
#include <cmath>
#include <numeric>

namespace pcsample {
namespace {

// The 97.5th percentile of Student's t. Past the table, its series in 1/degrees is within 0.1%.
double t_quantile(size_t degrees) {
  constexpr std::array kFirst = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  if (degrees <= kFirst.size()) return kFirst.at(degrees - 1);
  const auto n = static_cast<double>(degrees);
  return 1.960 + 2.372 / n + 2.823 / (n * n);
}

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double geometric_mean(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return std::exp(mean(values));
}

}  // namespace

MeasuredOverhead measure_overhead(const PairedRuns& runs) {
  const size_t pairs = runs.plain_s.size();
  const double plain_s = geometric_mean(runs.plain_s);
  const double sampled_s = geometric_mean(runs.sampled_s);
  const double centre = std::log(sampled_s / plain_s);
  double squares = 0;
  for (size_t i = 0; i < pairs; ++i) {
    squares += std::pow(std::log(runs.sampled_s[i] / runs.plain_s[i]) - centre, 2);
  }
  const double margin =
      t_quantile(pairs - 1) * std::sqrt(squares / static_cast<double>(pairs * (pairs - 1)));
  return {.period = runs.period,
          .pairs = pairs,
          .plain_s = plain_s,
          .sampled_s = sampled_s,
          .percent = 100 * std::expm1(centre),
          .low_percent = 100 * std::expm1(centre - margin),
          .high_percent = 100 * std::expm1(centre + margin),
          .stated_percent = mean(runs.stated_percent),
          .complete = runs.complete};
}

}  // namespace pcsample
