// Cuts the values of `--kernels`, and the files that they name, into entries.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "symbolizer/allowlist.h"
#include "symbolizer/text.h"

namespace pcsample {
namespace {

// The length of the entry that `list` starts with. In a regex `<` and `>` need not pair up, so a
// `<` protects commas only if a `>` follows.
size_t entry_length(std::string_view list) {
  const bool regex = trim(list).starts_with(kRegexPrefix);
  const std::string_view opening = regex ? "(<{" : "(<";
  const std::string_view closing = regex ? ")>}" : ")>";
  const size_t last_angle = list.rfind('>');
  int depth = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    if (c == ',' && depth == 0) return i;
    if (regex && c == '\\') {
      ++i;
    } else if (regex && c == '[') {
      i = std::min(list.find(']', i + 2), list.size());
    } else if (opening.find(c) != std::string_view::npos) {
      depth += c != '<' || (last_angle != std::string_view::npos && i < last_angle) ? 1 : 0;
    } else if (closing.find(c) != std::string_view::npos && depth > 0) {
      --depth;
    }
  }
  return list.size();
}

void read_entries(std::string_view path, std::vector<std::string>& entries) {
  constexpr uint64_t kMostBytes = 16 << 20;
  std::string bytes = read_file(path, kMostBytes);
  std::replace(bytes.begin(), bytes.end(), '\r', '\n');
  std::string_view text = bytes;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos) {
    throw Error(fmt::format("the kernel list {} is UTF-16 or binary; save it as UTF-8", path));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.empty()) {
    throw Error(fmt::format("the kernel list {} is empty; put one kernel on each line", path));
  }
  entries.insert(entries.end(), lines.begin(), lines.end());
}

}  // namespace

std::vector<std::string> parse_kernel_lists(std::span<const std::string> lists) {
  std::vector<std::string> entries;
  for (const std::string& list : lists) {
    const std::vector<std::string_view> pieces = split(list, entry_length);
    if (pieces.empty())
      throw Error("a kernel list is empty; name a kernel or leave the option out");
    for (const std::string_view piece : pieces) {
      if (piece.starts_with('@')) {
        read_entries(piece.substr(1), entries);
      } else {
        entries.emplace_back(piece);
      }
    }
  }
  return entries;
}

}  // namespace pcsample
