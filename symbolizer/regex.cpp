#include "symbolizer/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "base/error.h"
#include "symbolizer/own_stack.h"

namespace pcsample {
namespace {

// Room for about 10,000 partial matches at once.
constexpr size_t kWorkspaceInts = 65536;

std::string describe(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

[[noreturn]] void refuse(std::string_view expression, std::string_view why) {
  throw Error(fmt::format("cannot use regex:{}: {}", expression, why));
}

// `expression` is what the user typed, for errors.
std::shared_ptr<pcre2_code> compile(std::string_view pattern, uint32_t options,
                                    std::string_view expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = nullptr;
  run_with_stack(0, [&] {
    code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                         options | PCRE2_NEVER_UTF, &error, &offset, nullptr);
  });
  if (code == nullptr) refuse(expression, describe(error));
  return {code, pcre2_code_free};
}

// An item is an atom with its quantifier, a `|`, or one end of a group. Length by position.
using Items = std::map<size_t, size_t>;

// Has PCRE2 cut `expression` into items, by asking where it would put automatic callouts.
Items parse(std::string_view expression) {
  const auto code = compile(expression, PCRE2_AUTO_CALLOUT, expression);
  uint32_t back_references = 0;
  pcre2_pattern_info(code.get(), PCRE2_INFO_BACKREFMAX, &back_references);
  if (back_references > 0) refuse(expression, "back-references are not supported");
  Items items;
  const auto add = [](pcre2_callout_enumerate_block* item, void* found) {
    static_cast<Items*>(found)->emplace(item->pattern_position, item->next_item_length);
    return 0;
  };
  pcre2_callout_enumerate(code.get(), add, &items);
  return items;
}

// Whether the first item of `items` makes the matcher start another scan, or cannot run in it.
bool needs_second_pass(std::string_view items) {
  constexpr std::array kOpenings = {"(?=", "(?!",  "(?<=", "(?<!", "(?>", "(?(", "(?R",
                                    "(?&", "(?P>", "(?*",  "(*",   "\\g", "\\K"};
  // As in `(?1)` and `(?-1)`.
  const bool calls_group =
      items.starts_with("(?") && items.find_first_not_of("+-0123456789", 2) == items.find(')', 3);
  return calls_group || std::ranges::any_of(
                            kOpenings, [&](const char* start) { return items.starts_with(start); });
}

// Where the `+` or `{N,}` of a repeated character or class starts, or npos.
size_t open_repeat(std::string_view item) {
  if (item.empty() || item.starts_with('(') || item.starts_with(')') ||
      item.find("\\E") != std::string_view::npos) {
    return std::string_view::npos;
  }
  size_t atom_bytes = item.starts_with('\\') ? 2 : 1;
  if (item.starts_with('[')) atom_bytes = item.rfind(']');
  if (item.find(",}", atom_bytes) != std::string_view::npos) return item.rfind('{');
  return item.find('+', atom_bytes);
}

// An anchored pattern that matches where `expression` is found. Left to itself, PCRE2 would start
// over at each byte; it would also keep one state for each length of `x+`, but not of `(?:x)+`.
std::string single_pass(std::string_view expression) {
  std::string pattern = "(?s:.*)(?:";
  size_t copied = 0;
  for (const auto& [position, length] : parse(expression)) {
    const std::string_view item = expression.substr(position, length);
    if (needs_second_pass(expression.substr(position))) {
      refuse(expression,
             "look-around, atomic groups, conditions and recursion are not supported; "
             "to leave kernels out, use --exclude-kernels");
    }
    if (const size_t repeat = open_repeat(item); repeat != std::string_view::npos) {
      pattern += fmt::format("{}(?:{})", expression.substr(copied, position - copied),
                             item.substr(0, repeat));
      copied = position + repeat;
    }
  }
  return fmt::format("{}{}\\E)", pattern, expression.substr(copied));
}

}  // namespace

Regex::Regex(std::string_view expression)
    : code_(compile(single_pass(expression), PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, expression)) {}

bool Regex::found_in(std::string_view text) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const auto workspace = std::make_unique_for_overwrite<int[]>(kWorkspaceInts);
  int result = 0;
  // The matcher keeps 30 KiB on the stack.
  run_with_stack(0, [&] {
    result =
        pcre2_dfa_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                        PCRE2_DFA_SHORTEST, match.get(), nullptr, workspace.get(), kWorkspaceInts);
  });
  if (result < 0 && result != PCRE2_ERROR_NOMATCH) {
    throw Error("cannot match a kernel name against a regex: " + describe(result));
  }
  return result >= 0;
}

}  // namespace pcsample
