#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <sstream>

namespace pcsample {
namespace {

constexpr size_t kTabColumns = 4;
constexpr std::string_view kReplacement = "\uFFFD";

struct Range {
  char32_t first;
  char32_t last;
};

// C0 and C1 controls, line separators, and the marks that change the direction of text.
constexpr auto kControls = std::to_array<Range>(
    {{0x00, 0x1F}, {0x7F, 0x9F}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}});

// The main East Asian and emoji blocks. wcwidth() would make the output depend on the locale.
constexpr auto kWide = std::to_array<Range>(
    {{0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}});

bool among(std::span<const Range> ranges, char32_t code) {
  return std::ranges::any_of(
      ranges, [code](const Range& range) { return range.first <= code && code <= range.last; });
}

struct Character {
  char32_t code;
  size_t bytes;

  size_t columns() const { return among(kWide, code) ? 2 : 1; }
};

// The first character of `text`; the first byte alone if that does not begin valid UTF-8.
Character decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const Character single{lead, 1};
  const auto bytes = static_cast<size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return single;
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return single;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> kSmallest{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallest[bytes - 2] || code > 0x10FFFF || surrogate) return single;
  return {code, bytes};
}

}  // namespace

std::string printable(std::string_view bytes, size_t columns) {
  const auto plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  if (bytes.size() <= columns && std::ranges::all_of(bytes, plain)) return std::string(bytes);

  std::string text;
  size_t used = 0;
  size_t cut = 0;  // the length of `text` that leaves a column for the ellipsis
  while (!bytes.empty()) {
    const Character next = decode(bytes);
    const size_t width = next.code == '\t' ? kTabColumns - used % kTabColumns : next.columns();
    if (used < columns) cut = text.size();
    used += width;
    if (used > columns) return text.erase(cut).append("…");

    if (next.code == '\t') {
      text.append(width, ' ');
    } else if (among(kControls, next.code)) {
      text += kReplacement;
    } else if (next.bytes == 1 && next.code >= 0x80) {
      text +=
          {static_cast<char>(0xC0 | next.code >> 6), static_cast<char>(0x80 | (next.code & 0x3F))};
    } else {
      text += bytes.substr(0, next.bytes);
    }
    bytes.remove_prefix(next.bytes);
  }
  return text;
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character next = decode(text);
    width += next.columns();
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::vector<std::string> wrap(std::string_view bytes, size_t columns) {
  std::vector<std::string> lines;
  std::istringstream words(printable(bytes));
  size_t used = 0;
  for (std::string word; std::getline(words, word, ' ');) {
    const size_t width = width_of(word);
    if (lines.empty() || used + 1 + width > columns) {
      lines.push_back(word);
      used = width;
    } else {
      lines.back().append(" ").append(word);
      used += 1 + width;
    }
  }
  return lines;
}

std::string format_count(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_share(double share) {
  // Rounding must not turn something into nothing, or nearly all into all.
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", share < 1 ? std::min(100 * share, 99.9) : 100 * share);
}

std::string format_duration(int64_t time_ns) {
  const double milliseconds = static_cast<double>(time_ns) / 1e6;
  return milliseconds < 1000 ? fmt::format("{:.1f} ms", milliseconds)
                             : fmt::format("{:.2f} s", milliseconds / 1000);
}

}  // namespace pcsample
