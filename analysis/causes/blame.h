// Shares out the samples of each wait among the instructions that may have caused it.
#pragma once

#include <vector>

#include "analysis/causes/explanation.h"
#include "analysis/causes/kernel.h"

namespace pcsample {

// For Explanation::blames. An instruction's samples with one reason are shared out in full, or, if
// nothing is found for them, not at all. The kernel must have its controls.
std::vector<Blame> assign_blame(const Kernel& kernel);

}  // namespace pcsample
