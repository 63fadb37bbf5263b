// Finds a function's loops and how they nest, in near-linear time.
#pragma once

#include <vector>

#include "analysis/causes/explanation.h"
#include "analysis/causes/flow.h"

namespace pcsample {

struct LoopNest {
  std::vector<Loop> loops;
  std::vector<Index> innermost;  // the loop of each instruction, or kNone
};

// `rows` are the samples of `function`. A loop with several ways in gets one of them as its header.
LoopNest find_loops(const Code& code, const Function& function, const Flow& flow,
                    const Rows<InstructionRow>& rows);

}  // namespace pcsample
