// Compression in the gzip format.
#pragma once

#include <string>
#include <string_view>

namespace pcsample {

// The same bytes always give the same result.
std::string gzip(std::string_view bytes);

}  // namespace pcsample
