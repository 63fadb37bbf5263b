// The time axis under a timeline.
#pragma once

#include "report/page/markup.h"

namespace pcsample {

// The time that the timeline spans. It is never empty.
struct Axis {
  double begin_s;
  double length_s;

  double percent(double time_s) const { return 100 * (time_s - begin_s) / length_s; }
};

// At multiples of 1, 2 or 5 times a power of ten.
Html ticks(const Axis& axis);

}  // namespace pcsample
