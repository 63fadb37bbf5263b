// How far apart the addresses of neighbouring threads are, as far as the code tells.
#pragma once

#include <span>
#include <vector>

#include "analysis/causes/flow.h"
#include "analysis/causes/lane_value.h"

namespace pcsample {

// The address of each instruction's memory operand. All are unknown in a function with thousands of
// branch targets, or with loops nested so deep that following them would take long.
std::vector<LaneValue> find_strides(const Flow& flow, std::span<const Operation> operations);

}  // namespace pcsample
