#include "report/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <sstream>

namespace pcsample {
namespace {

constexpr size_t kTabColumns = 4;
constexpr std::string_view kReplacement = "\uFFFD";

struct Character {
  int32_t code;  // negative for a byte that is not UTF-8
  size_t bytes;

  // Not a control, a line separator, or a mark that changes the direction of text.
  bool harmless() const {
    if (code < 0) return false;
    const utf8proc_property_t& traits = *utf8proc_get_property(code);
    const bool joiner = traits.bidi_class == UTF8PROC_BIDI_CLASS_BN;
    return traits.category != UTF8PROC_CATEGORY_CC && traits.category != UTF8PROC_CATEGORY_ZL &&
           traits.category != UTF8PROC_CATEGORY_ZP &&
           (traits.category != UTF8PROC_CATEGORY_CF || joiner);
  }
  size_t columns() const { return harmless() ? utf8proc_charwidth(code) : 1; }
};

Character decode(std::string_view text) {
  int32_t code = -1;
  const auto bytes =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return {code, static_cast<size_t>(std::max<ptrdiff_t>(bytes, 1))};
}

bool is_plain(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

}  // namespace

std::string printable(std::string_view bytes, size_t columns) {
  if (bytes.size() <= columns && is_plain(bytes)) return std::string(bytes);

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
    } else {
      text += next.harmless() ? bytes.substr(0, next.bytes) : kReplacement;
    }
    bytes.remove_prefix(next.bytes);
  }
  return text;
}

size_t width_of(std::string_view text) {
  if (is_plain(text)) return text.size();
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

std::string format_amount(double amount) {
  for (const auto& [size, name] : {std::pair{1e12, "T"}, {1e9, "G"}, {1e6, "M"}}) {
    if (amount >= size)
      return fmt::format("{:.{}f} {}", amount / size,
                         amount < 10 * size    ? 2
                         : amount < 100 * size ? 1
                                               : 0,
                         name);
  }
  return format_count(amount);
}

std::string format_duration(int64_t time_ns) {
  const double milliseconds = static_cast<double>(time_ns) / 1e6;
  return milliseconds < 1000 ? fmt::format("{:.1f} ms", milliseconds)
                             : fmt::format("{:.2f} s", milliseconds / 1000);
}

std::string format_fine_duration(double time_ns) {
  if (time_ns < 1e6) return fmt::format("{:.1f} us", time_ns / 1e3);
  return format_duration(std::llround(std::min(time_ns, 0x1p62)));
}

std::string format_bytes(double bytes) { return format_amount(bytes) + (bytes < 1e6 ? " B" : "B"); }

}  // namespace pcsample
