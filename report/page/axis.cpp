#include "report/page/axis.h"

#include <cmath>

namespace pcsample {
namespace {

constexpr double kMostTicks = 10;

}  // namespace

Html ticks(const Axis& axis) {
  const double least = axis.length_s / kMostTicks;
  const double power = std::pow(10, std::floor(std::log10(least)));
  const double step = power * (2 * power >= least ? 2 : 5 * power >= least ? 5 : 10);
  Html marks;
  for (int i = 0; i <= kMostTicks; ++i) {
    const double time_s = step * (std::ceil(axis.begin_s / step) + i);
    if (axis.percent(time_s) > 100) break;
    marks += markup("<span style='left:{:.2f}%'>{:.10g} s</span>", axis.percent(time_s), time_s);
  }
  return marks;
}

}  // namespace pcsample
