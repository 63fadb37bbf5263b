// Other ways to charge samples than to the instruction and line where a warp waited.
#pragma once

#include "analysis/analysis.h"

namespace pcsample {

struct Charging {
  bool caused = false;     // stalls go to the instructions that caused them
  bool inclusive = false;  // lines and functions also get the code inlined or called in them
};

// The same kernels and total, with a notice that says how the other rows were charged. It is for
// ranking only: causes and advice are found from the original.
Analysis recharge(const Analysis& original, Charging charging);

}  // namespace pcsample
