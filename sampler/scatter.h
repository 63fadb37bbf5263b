// For the error bars: how the windows of one kernel or graph differ, and so how far off the
// launches may be that they stand for.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// Each window is compared with the one before, so that a steady trend is not taken for noise, and a
// step counts by the launches among which it lies.
class Scatter {
 public:
  // A window held `launches` launches, and came after `gap` that none held.
  void observe(std::span<const Sample> samples, uint64_t launches, uint64_t gap);
  // No later window will stand for these launches.
  void leave(uint64_t launches) { outside_ += launches; }

  // Appends what the spreads have changed by, with `tail` launches since the latest window.
  void report(uint64_t tail, std::vector<Spread>& out);

 private:
  // Of one function's samples a launch.
  struct Track {
    double latest = 0;
    double sum = 0;
    double squared_steps = 0;
    double between = 0;  // the variance of all the launches between windows
    Spread reported;
  };

  std::map<Index, Track> tracks_;  // by function
  uint64_t windows_ = 0;
  double squared_gaps_ = 0;
  uint64_t outside_ = 0;  // launches that have a window on one side only
};

}  // namespace pcsample
