// Overhead as a stopwatch shows it: from pairs of runs, one plain and one sampled.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pcsample {

inline constexpr size_t kLeastPairs = 3;

// The runs at one period. Element N of each vector is from round N.
struct PairedRuns {
  std::string period;  // as asked for
  std::vector<double> plain_s;
  std::vector<double> sampled_s;
  std::vector<double> stated_percent;  // by each profile's own ledger
  bool complete = true;                // every profile was
};

struct MeasuredOverhead {
  std::string period;
  size_t pairs = 0;
  double plain_s = 0;  // geometric means
  double sampled_s = 0;
  double percent = 0;
  double low_percent = 0;  // the 95% confidence interval
  double high_percent = 0;
  double stated_percent = 0;
  bool complete = true;
};

// Student's t on the logarithms of the pairs' ratios, so that drift between rounds cancels. Needs
// kLeastPairs.
MeasuredOverhead measure_overhead(const PairedRuns& runs);

}  // namespace pcsample
