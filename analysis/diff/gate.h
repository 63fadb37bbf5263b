// Decides whether a diff is a regression, for CI.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/diff.h"

namespace pcsample {

// A kernel is judged on its own if it has this share of either profile's compared time.
inline constexpr double kLeastJudgedShare = 0.01;

// The chance that noise alone is taken for growth, over all of one gate's checks.
inline constexpr double kFalseAlarms = 0.005;

struct GateCheck {
  Index kernel = kNone;   // in Diff::kernels, or kNone for the total
  double growth = 0;      // as a share of the base, like the next
  double resolution = 0;  // the least growth that this check would not put down to noise
};

struct Gate {
  double limit = 0;  // as a share of the base
  // Why the profiles cannot be judged, if so. That fails the gate, with no checks made.
  std::string obstacle;
  size_t checks = 0;
  std::vector<GateCheck> failures;
  // The other checks in which noise may hide growth above the limit. Those that show such growth
  // come first, and then the coarsest.
  std::vector<GateCheck> unresolved;
  // By what factor both runs must grow for all checks to resolve the limit; none if they do, or
  // if that cannot be told.
  std::optional<double> longer;

  bool passed() const { return obstacle.empty() && failures.empty(); }
};

Gate judge(const Diff& diff, double limit);

}  // namespace pcsample
