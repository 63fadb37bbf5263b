// Makes a cubin fit for a profile that is to hold no source text.
#pragma once

#include <string>
#include <string_view>

namespace pcsample {

// `image` with zeros in place of all that can quote the source: the PTX, strings and other data,
// and the variables of a -G build. Code, symbols, `.nv.info` and the line table stay. Empty if it
// is too damaged to tell them apart.
std::string without_source_text(std::string_view image);

}  // namespace pcsample
