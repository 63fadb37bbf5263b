#include "symbolizer/allowlist.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "symbolizer/names.h"
#include "symbolizer/regex.h"

namespace pcsample {
namespace {

// Stands for a `*` that globs. No name holds it.
constexpr char kAnyText = '\0';

// `name` without what people and tools write differently: spaces and anonymous namespaces.
std::string canonical(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (c == ' ' || c == '\t') continue;
    text += c;
    if (c != ':') continue;
    for (const std::string_view unnamed : {"(anonymousnamespace)::", "<unnamed>::"}) {
      if (text.ends_with(unnamed)) text.resize(text.size() - unnamed.size());
    }
  }
  return text;
}

// Marks each `*` that globs. One that follows a type in a parameter list is a pointer, or else
// `f(float*)` would also select `f(float, int)`.
std::string to_glob(std::string_view entry) {
  std::string glob = canonical(entry);
  int depth = 0;
  unsigned char previous = 0;
  for (char& c : glob) {
    depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
    const bool after_type =
        std::isalnum(previous) != 0 || previous == '_' || previous == '>' || previous == '*';
    if (c == '*' && (depth <= 0 || !after_type)) c = kAnyText;
    previous = c;
  }
  return glob;
}

// Only the latest wildcard ever needs to take more text, so there is no recursion.
bool glob_matches(std::string_view glob, std::string_view text) {
  std::optional<size_t> after_wildcard;
  size_t wildcard_end = 0;
  size_t g = 0;
  for (size_t t = 0; t < text.size();) {
    if (g < glob.size() && glob[g] == kAnyText) {
      after_wildcard = ++g;
      wildcard_end = t;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == text[t])) {
      ++g;
      ++t;
    } else if (after_wildcard) {
      g = *after_wildcard;
      t = ++wildcard_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of(kAnyText, g) == std::string_view::npos;
}

// The distinct ways to write one kernel's name.
struct Spellings {
  explicit Spellings(std::string_view mangled) {
    const NameForms forms = name_forms(mangled);
    exact = {std::string(mangled), forms.full};
    for (const std::string& name : {forms.bare, forms.bare + forms.arguments, forms.qualified,
                                    forms.qualified + forms.arguments, forms.templated}) {
      exact.push_back(name);
      exact.push_back(name + forms.parameters);
    }
    std::ranges::sort(exact);
    exact.erase(std::unique(exact.begin(), exact.end()), exact.end());
    std::ranges::transform(exact, std::back_inserter(loose), canonical);
  }

  std::vector<std::string> exact;
  std::vector<std::string> loose;  // canonical
};

// The fewest one-letter edits that turn `entry` into some part of `name`, ignoring case.
size_t edits_to_find(std::string_view entry, std::string_view name) {
  constexpr size_t kComparedBytes = 256;
  entry = entry.substr(0, kComparedBytes);
  std::vector<size_t> edits(entry.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  size_t fewest = edits.back();
  for (const unsigned char c : name.substr(0, kComparedBytes)) {
    size_t diagonal = 0;
    for (size_t i = 1; i < edits.size(); ++i) {
      const bool same = std::tolower(c) == std::tolower(static_cast<unsigned char>(entry[i - 1]));
      const size_t best = std::min({diagonal + (same ? 0 : 1), edits[i] + 1, edits[i - 1] + 1});
      diagonal = std::exchange(edits[i], best);
    }
    fewest = std::min(fewest, edits.back());
  }
  return fewest;
}

}  // namespace

class Allowlist::Pattern {
 public:
  explicit Pattern(std::string_view entry) {
    if (entry.empty() || entry == kRegexPrefix) {
      throw Error("a kernel list has an empty entry; give a name, a glob or regex:RE");
    }
    if (entry.starts_with(kRegexPrefix)) {
      regex_.emplace(entry.substr(kRegexPrefix.size()));
    } else {
      glob_ = to_glob(entry);
    }
  }

  bool matches(const Spellings& name) const {
    return std::ranges::any_of(regex_ ? name.exact : name.loose, [&](const std::string& text) {
      return regex_ ? regex_->found_in(text) : glob_matches(glob_, text);
    });
  }

 private:
  std::optional<Regex> regex_;
  std::string glob_;
};

Allowlist::Allowlist(std::span<const std::string> included, std::span<const std::string> excluded)
    : included_(included.begin(), included.end()), excluded_(excluded.begin(), excluded.end()) {}
Allowlist::Allowlist(Allowlist&&) noexcept = default;
Allowlist& Allowlist::operator=(Allowlist&&) noexcept = default;
Allowlist::~Allowlist() = default;

bool Allowlist::empty() const { return included_.empty() && excluded_.empty(); }

Verdict Allowlist::judge(std::string_view mangled) const {
  if (empty()) return {.included = true};
  const Spellings name(mangled);
  const auto matches = [&](const Pattern& pattern) { return pattern.matches(name); };
  return {included_.empty() || std::ranges::any_of(included_, matches),
          std::ranges::any_of(excluded_, matches)};
}

std::vector<std::string> nearest_names(std::string_view entry, std::span<const std::string> mangled,
                                       size_t limit) {
  if (entry.starts_with(kRegexPrefix)) entry.remove_prefix(kRegexPrefix.size());
  std::string wanted = canonical(entry);
  std::erase(wanted, '*');

  std::vector<std::string> kernels(mangled.begin(), mangled.end());
  std::ranges::sort(kernels);
  kernels.erase(std::unique(kernels.begin(), kernels.end()), kernels.end());
  std::vector<std::string> names = short_names(kernels);
  std::vector<std::tuple<size_t, size_t, std::string>> ranked;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const size_t edits = std::min(edits_to_find(wanted, canonical(name_forms(kernels[i]).full)),
                                  edits_to_find(wanted, kernels[i]));
    ranked.emplace_back(edits, names[i].size(), names[i]);
  }
  std::ranges::sort(ranked);
  names.resize(std::min(limit, names.size()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::get<std::string>(ranked[i]);
  return names;
}

}  // namespace pcsample
