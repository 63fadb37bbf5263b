// A kernel's cost as a tree: its own lines, then the lines inlined at each, down to library code.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"

namespace pcsample {

inline constexpr uint32_t kDeepestIcicle = 64;

struct IcicleNode {
  uint32_t depth = 0;  // 0 for the kernel itself, which has no place
  Place place;
  std::string_view function;  // the inlined function that holds the line, if any
  double start = 0;           // the weighted samples to its left
  Cost cost;                  // with all that is below it
  uint32_t hottest_offset = 0;
};

// Each node comes before those below it, and costlier siblings come first. `rows` are one kernel's,
// costliest first. Nodes of less than `least_weighted` samples are left out.
std::vector<IcicleNode> icicle_of(const Code& code, const Rows<InstructionRow>& rows,
                                  double least_weighted);

}  // namespace pcsample
