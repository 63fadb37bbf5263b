// The stored source files, as numbered lines.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/code.h"

namespace pcsample {

// Reports cut lines of source and names at this many columns.
inline constexpr size_t kLongestLine = 500;

// Splits each file when it is first asked for. Refers to `code`, which must outlive it.
class Sources {
 public:
  explicit Sources(const Code& code) : code_(code) {}

  // Raw bytes with no line ends; none unless the profile has the file's text.
  std::span<const std::string_view> lines(Index file);

  // One line, printable and without its indentation; empty if it is not known.
  std::string excerpt(Index file, uint32_t line);

 private:
  const Code& code_;
  std::unordered_map<Index, std::vector<std::string_view>> lines_;
};

}  // namespace pcsample
