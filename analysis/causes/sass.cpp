#include "analysis/causes/sass.h"

#include <algorithm>
#include <charconv>

#include "symbolizer/text.h"

namespace pcsample {
namespace {

// Removes and returns what comes before the first `separator`, and drops that.
std::string_view cut(std::string_view& text, std::string_view separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + separator.size(), text.size()));
  return first;
}

}  // namespace

bool Operation::has(std::string_view modifier) const {
  std::string_view rest = mnemonic;
  for (cut(rest, "."); !rest.empty();) {
    if (cut(rest, ".") == modifier) return true;
  }
  return false;
}

uint32_t Operation::access_bytes() const {
  if (has("U8") || has("S8")) return 1;
  if (has("U16") || has("S16")) return 2;
  if (has("64")) return 8;
  if (has("128")) return 16;
  return has("256") ? 32 : 4;
}

std::string_view Operation::address() const {
  const size_t open = operands.rfind('[');
  if (open == std::string_view::npos) return {};
  std::string_view rest = operands.substr(open + 1);
  return cut(rest, "]");
}

Operation parse_operation(std::string_view sass) {
  Operation operation;
  if (sass.starts_with('@')) operation.guard = cut(sass, " ").substr(1);
  operation.mnemonic = cut(sass, " ");
  operation.opcode = operation.mnemonic.substr(0, operation.mnemonic.find('.'));
  operation.operands = trim(cut(sass, "(*\""));
  operation.note = cut(sass, "\"*)");
  operation.work = work_of(operation.opcode);
  return operation;
}

std::optional<int64_t> parse_immediate(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (!text.starts_with("0x")) return std::nullopt;
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), value, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return negative ? -int64_t{value} : int64_t{value};
}

}  // namespace pcsample
