// How one input of the fuzzer holds several parts.
#pragma once

#include <algorithm>
#include <string_view>

namespace pcsample {

inline constexpr std::string_view kPartSeparator = "<part>";

// Empty once `input` is.
inline std::string_view take_part(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find(kPartSeparator));
  input.remove_prefix(std::min(part.size() + kPartSeparator.size(), input.size()));
  return part;
}

}  // namespace pcsample
