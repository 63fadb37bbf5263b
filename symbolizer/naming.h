// Gives a profile's kernels the names that reports show.
#pragma once

#include <span>

#include "store/trace.h"

namespace pcsample {

// The names are distinct. A kernel that was only ever launched under one label is named after it.
void assign_short_names(Code& code, std::span<Trace> traces = {});

}  // namespace pcsample
