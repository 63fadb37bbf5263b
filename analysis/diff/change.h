// A piece of code's SM time in two profiles, and how far chance alone could set them apart.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/analysis.h"
#include "analysis/diff/pairing.h"

namespace pcsample {

// How many standard deviations a normal variable exceeds its mean by, with this chance.
double normal_quantile(double chance);

// Those that a 95% interval spans on each side.
double deviations_of_noise();

struct Estimate {
  double sm_ns = 0;
  double noise_ns = 0;  // at 95%
  double bias_ns = 0;   // what its period may move it by, where the other profile's differs
  double tick_ns = 0;   // the SM time that one tick of the sampling clock stands for

  // For the time of other code, sampled independently.
  Estimate& operator+=(const Estimate& more);
};

// Refers to `analysis`, which must outlive it.
class Estimator {
 public:
  Estimator(const Analysis& analysis, bool periods_differ);

  // Of code that has no samples.
  Estimate unseen() const { return {.tick_ns = tick_ns_}; }
  // Of some or all of a kernel's samples.
  Estimate of(Index kernel, const Counts& part) const;

 private:
  const Analysis& analysis_;
  bool periods_differ_;
  // The largest of any context.
  double tick_ns_ = 0;
  double sm_count_ = 1;
};

struct Change {
  Both<Estimate> sides;

  double sm_ns(Side side) const { return sides[side].sm_ns; }
  double larger_ns() const { return std::max(sm_ns(kBase), sm_ns(kNew)); }
  double delta_ns() const { return sm_ns(kNew) - sm_ns(kBase); }
  // `amount_ns` as a share of the base; none if that is nothing.
  std::optional<double> relative(double amount_ns) const;
  // The largest difference that chance explains at 95%, with any bias.
  double noise_ns() const;
  bool beyond_noise() const;
  // Sorts changes beyond noise first, and then the largest.
  std::pair<bool, double> rank() const;
};

}  // namespace pcsample
