// The samples of some piece of code, in total and by stall reason.
#pragma once

#include <vector>

#include "store/profile.h"

namespace pcsample {

struct StallCost {
  Index stall = 0;  // in Profile::stalls
  Counts counts;
};

// Weighted counts are in samples at the profile's smallest period, so costs from different GPUs
// can be added and compared.
struct Cost {
  Counts counts;
  std::vector<StallCost> stalls;  // costliest first once ranked; empty only if nothing was added

  void add(Index stall, const Counts& more);
  void add(const Cost& more);
  void rank_stalls();

  // The costliest reason. The cost must be ranked and not empty.
  const StallCost& top_stall() const { return stalls.front(); }
};

// 0 to 1, and 0 of an empty whole.
double share(const Counts& part, const Counts& whole);

}  // namespace pcsample
