#include "report/gaps.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "report/libraries.h"

namespace pcsample {
namespace {

using Names = std::vector<std::string_view>;

std::string first_of(const Names& names) {
  if (names.size() == 1) return std::string(names.front());
  return fmt::format("{} and {} more", names.front(), names.size() - 1);
}

std::string explain_source(SourceState state, std::string_view files) {
  switch (state) {
    case SourceState::kStored:
      break;
    case SourceState::kMissing:
      return fmt::format(
          "Source not found: {}. Line numbers still hold; --source-root DIR says where it is.",
          files);
    case SourceState::kChanged:
      return fmt::format("Source changed since it was compiled: {}. Rebuild to see its text.",
                         files);
    case SourceState::kTooLarge:
      return fmt::format("Source too large to store: {}. Line numbers still hold.", files);
    case SourceState::kWithheld:
      return fmt::format("Source left out by --no-source: {}. --source-root DIR shows your copy.",
                         files);
    case SourceState::kUnverified:
      return fmt::format(
          "Source not verified: {}. The compiler recorded another modification time, or none, so "
          "the text shown may not be what was compiled.",
          files);
  }
  return {};
}

std::string line_problem(const Function& function) {
  const std::string_view library = library_of(function);
  if (library.empty()) return function.line_problem;
  return fmt::format("{} ships without them. SASS and causes still show", library);
}

std::string sass_problem(const Function& function) { return function.sass_problem; }

// Something that a function can lack, and what tells why.
struct Lack {
  std::string_view what;
  std::string (*problem)(const Function&);
};

constexpr Lack kLines{"source lines", line_problem};
constexpr Lack kSass{"SASS", sass_problem};

std::string explain_lack(const Lack& lack, std::string_view functions, std::string_view reason) {
  if (reason.empty()) return {};
  return fmt::format("No {} for {}: {}{}", lack.what, functions, reason,
                     reason.ends_with('.') ? "" : ".");
}

}  // namespace

std::string source_gap(const SourceFile& file) { return explain_source(file.state, file.path); }

std::string line_gap(const Function& function) {
  return explain_lack(kLines, function.short_name, line_problem(function));
}

std::string sass_gap(const Function& function) {
  return explain_lack(kSass, function.short_name, function.sass_problem);
}

std::vector<std::string> function_gaps(const Code& code) {
  std::vector<std::string> messages;
  for (const Lack& lack : {kLines, kSass}) {
    std::map<std::string, Names> by_reason;
    for (const Function& function : code.functions) {
      const std::string reason = lack.problem(function);
      if (!reason.empty()) by_reason[reason].push_back(function.short_name);
    }
    for (const auto& [reason, names] : by_reason) {
      messages.push_back(explain_lack(lack, first_of(names), reason));
    }
  }
  return messages;
}

std::vector<Notice> all_notices(const Analysis& analysis) {
  const Code& code = analysis.profile.code;
  std::vector<Notice> notices = analysis.health.notices;
  for (std::string& gap : function_gaps(code)) notices.push_back({.text = std::move(gap)});

  std::set<Index> seen{kNone};
  std::map<SourceState, Names> by_state;  // hottest file first
  for (const LineRow& row : analysis.lines) {
    if (!seen.insert(row.place.file).second) continue;
    const SourceFile& file = code.files[row.place.file];
    if (file.state != SourceState::kStored) by_state[file.state].push_back(file.path);
  }
  for (const auto& [state, paths] : by_state) {
    notices.push_back({.text = explain_source(state, first_of(paths))});
  }
  return notices;
}

}  // namespace pcsample
