// Student's t distribution.
#pragma once

#include <array>
#include <cstddef>

namespace pcsample {

// The 97.5th percentile. Past the table, its series in 1/degrees is within 0.1%.
inline double t_quantile(size_t degrees) {
  constexpr std::array kFirst = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
  if (degrees <= kFirst.size()) return kFirst.at(degrees - 1);
  const auto n = static_cast<double>(degrees);
  return 1.960 + 2.372 / n + 2.823 / (n * n);
}

}  // namespace pcsample
