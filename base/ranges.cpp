#include "base/ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pcsample {

namespace {

// Takes a number, and the spaces around it, from the front of `text`.
bool take(std::string_view& text, uint32_t& number) {
  const auto trim = [&] { text.remove_prefix(std::min(text.size(), text.find_first_not_of(' '))); };
  trim();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  trim();
  return error == std::errc();
}

bool take(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

}  // namespace

std::vector<Range> parse_ranges(std::string_view text) {
  std::vector<Range> ranges;
  do {
    Range& range = ranges.emplace_back();
    if (!take(text, range.first)) return {};
    range.last = range.first;
    if (take(text, '-') && (!take(text, range.last) || range.last < range.first)) return {};
  } while (take(text, ','));
  return text.empty() ? ranges : std::vector<Range>();
}

bool contains(std::span<const Range> ranges, uint32_t number) {
  return std::ranges::any_of(ranges, [number](const Range& range) {
    return range.first <= number && number <= range.last;
  });
}

std::vector<Range> ranges_of(const std::set<uint32_t>& numbers) {
  std::vector<Range> ranges;
  for (const uint32_t number : numbers) {
    if (ranges.empty() || ranges.back().last + 1 != number) ranges.push_back({number});
    ranges.back().last = number;
  }
  return ranges;
}

std::string format_ranges(std::span<const Range> ranges) {
  std::string text;
  for (const auto& [first, last] : ranges) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last != first) text += fmt::format("-{}", last);
  }
  return text;
}

}  // namespace pcsample
