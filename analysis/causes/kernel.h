// All that blame and advice know about one kernel. Vectors have an element for each instruction.
#pragma once

#include <span>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/causes/flow.h"
#include "analysis/causes/loops.h"
#include "analysis/causes/machine_code.h"
#include "analysis/causes/sass.h"

namespace pcsample {

struct Kernel {
  Kernel(const Analysis& whole, Index position, const Rows<InstructionRow>& its_rows,
         std::span<const Control> its_controls);

  // How often the instruction runs, for comparing it with others. Never 0: without samples to go
  // by, code in more loops counts as running more often.
  double frequency(Index at) const;

  const Analysis& analysis;
  Index index;  // in Code::functions
  const Function& function;
  const Rows<InstructionRow>& rows;
  std::span<const Control> controls;
  std::vector<Operation> operations;
  Flow flow;
  LoopNest nest;
  // The weighted samples in which the instruction issued, which are in proportion to its runs. They
  // are few, so this is the mean of its basic block.
  std::vector<double> issues;
};

}  // namespace pcsample
