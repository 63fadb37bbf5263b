// Finds each kernel of one profile in another, which may come from another build.
#pragma once

#include <vector>

#include "analysis/diff/line_match.h"

namespace pcsample {

// Positions in each side's Code::functions. There are several where several cubins define one name,
// and none on one side for a kernel that was added or removed.
using KernelPair = Both<std::vector<Index>>;

// Every function is in one pair.
std::vector<KernelPair> match_kernels(const Both<const Code*>& codes, Both<LineIndex>& lines);

}  // namespace pcsample
