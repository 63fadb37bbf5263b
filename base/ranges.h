// Sets of numbers as people write them: 0,2,4-7.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

struct Range {
  uint32_t first = 0;
  uint32_t last = 0;
};

// Empty if `text` is no such list.
std::vector<Range> parse_ranges(std::string_view text);

bool contains(std::span<const Range> ranges, uint32_t number);

std::vector<Range> ranges_of(const std::set<uint32_t>& numbers);
std::string format_ranges(std::span<const Range> ranges);

}  // namespace pcsample
