// Error bars. `part` is any portion of one kernel's samples: a line, an instruction, or all of it.
#pragma once

#include "analysis/analysis.h"

namespace pcsample {

// A share with its 95% interval, each 0 to 1.
struct Share {
  double value = 0;
  double low = 0;
  double high = 0;
  bool weak = false;  // so little evidence that the truth may be double, or nothing
};

// These allow for the bias of coarse periods too.
Share share_of_kernel(const Analysis& analysis, Index kernel, const Counts& part);
Share share_of_run(const Analysis& analysis, Index kernel, const Counts& part);

// For a stall reason, over all kernels.
Share share_of_run(const Analysis& analysis, const StallCost& reason);

// By how much the SM time of `part` may be off by chance, at 95%, as a share of that time.
double relative_noise(const KernelRow& kernel, const Counts& part);

}  // namespace pcsample
