// What the cubins in a profile tell about its sources.
#pragma once

#include <span>

#include "store/profile.h"

namespace pcsample {

// Gives the files that have no text the best match in `folders`, by the sizes and times in the
// stored cubins. Reads nothing outside `folders`.
void fill_sources(Profile& profile, std::span<const SourceFolder> folders);

}  // namespace pcsample
