// How far a profile can be trusted.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/overhead.h"
#include "store/profile.h"

namespace pcsample {

struct Notice {
  enum class Level : uint8_t {
    kLoss,  // work is missing from the profile; shown before any figure
    kInfo,
  };
  Level level = Level::kInfo;
  std::string text;  // whole sentences on one line; may quote users' text
};

struct Health {
  Overhead overhead;
  Totals totals;        // over all contexts
  uint64_t shown = 0;   // raw samples with a PC: received - filtered - internal - dropped
  double coverage = 0;  // the share of the selected work that was sampled, 0 to 1
  bool complete = false;
  // Losses first. A profile with no samples always has a notice that says why.
  std::vector<Notice> notices;
};

Health assess(const Profile& profile);

}  // namespace pcsample
