// Pairs of kernels, NAME_slow and NAME_fixed, that compute the same result. The line that makes the
// first one slow ends in a comment `slow: ID`, where ID is the advice that pcsample should give.
#pragma once

#include <cstddef>
#include <functional>

namespace kernels {

struct Pair {
  // Queues one launch on the default stream. The results are zero before the first.
  using Launcher = std::function<void(float* results)>;

  size_t result_count = 0;
  Launcher slow;
  Launcher fixed;
  float tolerance = 0;  // by what share results may differ
};

Pair prepare_table_walk();
Pair prepare_spills();
Pair prepare_tile_rows();
Pair prepare_fill();
Pair prepare_invert();
Pair prepare_darts();
Pair prepare_relax();
Pair prepare_remainders();
Pair prepare_decay();
Pair prepare_series();

}  // namespace kernels
