// What the cubins in a profile tell about its sources.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/profile.h"

namespace pcsample {

// Gives the files that have no text the best match in `folders`, by the sizes and times in the
// stored cubins. Reads nothing outside `folders`.
void fill_sources(Profile& profile, std::span<const SourceFolder> folders);

// `image` with zeros in place of all that can quote the source: the PTX, strings and other data,
// and the variables of a -G build. Code, symbols, `.nv.info` and the line table stay. Empty if it
// is too damaged to tell them apart.
std::string without_source_text(std::string_view image);

}  // namespace pcsample
