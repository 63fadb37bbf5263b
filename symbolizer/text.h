// Cuts text into trimmed pieces.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace pcsample {

inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// The pieces of `text` that are not blank. `find_separator` returns the position of the byte after
// the first piece of what it is given, or npos.
template <typename FindSeparator>
std::vector<std::string_view> split(std::string_view text, FindSeparator find_separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(find_separator(text), text.size());
    if (const std::string_view piece = trim(text.substr(0, end)); !piece.empty()) {
      pieces.push_back(piece);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  return split(text, [separator](std::string_view rest) { return rest.find(separator); });
}

}  // namespace pcsample
