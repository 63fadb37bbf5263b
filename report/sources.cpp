#include "report/sources.h"

#include <algorithm>

#include "report/text.h"

namespace pcsample {
namespace {

// As the preprocessor counts them: LF, CRLF and a lone CR each end a line.
std::vector<std::string_view> split_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

}  // namespace

std::span<const std::string_view> Sources::lines(Index file) {
  if (file == kNone || !has_text(code_.files[file].state)) return {};
  const auto [entry, added] = lines_.try_emplace(file);
  if (added) entry->second = split_lines(code_.files[file].text);
  return entry->second;
}

std::string Sources::excerpt(Index file, uint32_t line) {
  const auto all = lines(file);
  if (line == 0 || line > all.size()) return {};
  std::string_view text = all[line - 1];
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return printable(text, kLongestLine);
}

}  // namespace pcsample
