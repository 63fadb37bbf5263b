// Tells how long a mangled name would be in print, without printing it.
#pragma once

#include <string_view>

namespace pcsample {

// The bytes of the demangled name, roughly; 0 if `mangled` is not valid. Takes time in
// proportion to `mangled`, and as much stack as demangling.
double printed_size(std::string_view mangled);

}  // namespace pcsample
