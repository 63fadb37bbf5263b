// Which kernels ran when: their shares of the samples that arrived in each stretch of the run.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/analysis.h"

namespace pcsample {

struct Timeline {
  static constexpr size_t kMostStretches = 128;

  struct Lane {
    Index kernel = kNone;        // kNone for all the kernels that have no lane of their own
    std::vector<double> shares;  // of each stretch; the lanes add up to 1, or to 0 if it was idle
  };

  std::vector<int64_t> edges_ns;  // stretch N lies between edges N and N + 1
  std::vector<Lane> lanes;        // in the order of the ranking
};

// With a lane for each of the first `kernels` of the ranking. Empty if no slice is selected.
Timeline timeline_of(const Analysis& analysis, size_t kernels);

}  // namespace pcsample
