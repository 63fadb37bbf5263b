// When each stream was at work, from the operations that a trace lists.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/analysis.h"

namespace pcsample {

struct StreamLanes {
  static constexpr size_t kStretches = 160;

  // A stream's kernels, or its copies and fills.
  struct Lane {
    Index process = 0;
    uint32_t device = 0;
    uint32_t stream = 0;
    bool copies = false;
    std::vector<double> busy;  // the share of each stretch, 0 to 1
  };

  int64_t begin_ns = 0;  // the stretches divide this span evenly
  int64_t end_ns = 0;
  std::vector<Lane> lanes;  // in order
  size_t omitted = 0;
};

// The busiest `most` lanes.
StreamLanes stream_lanes_of(const Analysis& analysis, size_t most);

}  // namespace pcsample
