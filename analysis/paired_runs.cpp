#include "analysis/paired_runs.h"

#include <cmath>
#include <numeric>

#include "analysis/student.h"

namespace pcsample {
namespace {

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
