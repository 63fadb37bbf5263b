// Picks short names that tell functions apart.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "symbolizer/names.h"

namespace pcsample {
namespace {

constexpr size_t kMaxBareBytes = 80;
constexpr size_t kMaxWholePartBytes = 48;
constexpr size_t kMaxWordBytes = 32;
constexpr int kMaxWords = 6;
constexpr int kMaxOwners = 8;
constexpr std::string_view kGap = "...";
constexpr std::string_view kSeparators = "<>(),: ";

// `text`, with a part left out if it is longer than `limit`. Names say most in their start.
std::string clip(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const size_t tail = limit / 4;
  return fmt::format("{}{}{}", text.substr(0, limit - kGap.size() - tail), kGap,
                     text.substr(text.size() - tail));
}

// Without namespaces, classes that are no templates, and `void` as a function's result.
std::string without_qualifiers(std::string_view text) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  constexpr std::string_view kVoid = "void ";
  std::string plain;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(kSeparators));
    size_t dropped = 0;
    if (text.starts_with(kAnonymous)) {
      dropped = kAnonymous.size();
    } else if (text.starts_with(kVoid)) {
      dropped = kVoid.size();
    } else if (!word.empty() && text.substr(word.size()).starts_with("::")) {
      dropped = word.size() + 2;
    }
    const size_t length = dropped > 0 ? dropped : std::max<size_t>(word.size(), 1);
    if (dropped == 0) plain += text.substr(0, length);
    text.remove_prefix(length);
  }
  return plain;
}

// A part of a name, and the words of it that set it apart from the same part of other names.
struct Excerpt {
  std::string_view whole;
  std::string searched;  // the form of it that the words are taken from
  std::string words;

  // The brackets, or the `::` that ends a scope, stay.
  std::string text() const {
    if (whole.size() <= kMaxWholePartBytes) return std::string(whole);
    if (whole.ends_with("::")) return fmt::format("{}{}::", words, kGap);
    return fmt::format("{}{}{}{}", whole.front(), words, kGap, whole.back());
  }
};

// Adds to each of `group` the first word in which they differ, then goes on with those that agree.
void pick_words(const std::vector<Excerpt*>& group, int words_left) {
  const std::string_view first = group.front()->searched;
  size_t common = std::string_view::npos;
  for (const Excerpt* excerpt : group) {
    if (excerpt->searched == first) continue;
    common = std::min<size_t>(common,
                              std::ranges::mismatch(first, excerpt->searched).in1 - first.begin());
  }
  if (common == std::string_view::npos || words_left == 0) return;

  const size_t begin = first.substr(0, common).find_last_of(kSeparators) + 1;
  const bool only_punctuation_differs = std::ranges::all_of(group, [&](const Excerpt* excerpt) {
    return excerpt->searched.find_first_of(kSeparators, common) == common;
  });
  std::unordered_map<std::string_view, std::vector<Excerpt*>> by_word;
  for (Excerpt* excerpt : group) {
    const size_t end = only_punctuation_differs
                           ? common + 1
                           : excerpt->searched.find_first_of(kSeparators, common);
    const std::string_view word = std::string_view(excerpt->searched).substr(0, end).substr(begin);
    excerpt->words += fmt::format("{}{}", kGap, clip(word, kMaxWordBytes));
    by_word[word].push_back(excerpt);
  }
  for (const auto& [word, agreeing] : by_word) pick_words(agreeing, words_left - 1);
}

// A short name in the making.
struct Label {
  std::string scope;
  std::string bare;
  std::string arguments;
  std::string parameters;

  std::string text() const { return scope + bare + arguments + parameters; }
};

// The positions of the labels that read the same, for each text that several have.
std::vector<std::vector<size_t>> collisions(const std::vector<Label>& labels) {
  std::unordered_map<std::string, std::vector<size_t>> by_text;
  for (size_t i = 0; i < labels.size(); ++i) by_text[labels[i].text()].push_back(i);
  std::vector<std::vector<size_t>> groups;
  for (auto& [text, group] : by_text) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

enum class Qualifiers { kKept, kDropped };

// Shows `detail(i)` as the `part` of those labels that it helps to tell apart.
template <typename Detail>
void refine(std::vector<Label>& labels, std::string Label::*part, Detail detail,
            Qualifiers qualifiers = Qualifiers::kKept) {
  for (const std::vector<size_t>& group : collisions(labels)) {
    std::vector<Excerpt> excerpts(group.size());
    std::vector<Excerpt*> all(group.size());
    for (size_t i = 0; i < group.size(); ++i) {
      excerpts[i].whole = detail(group[i]);
      excerpts[i].searched = qualifiers == Qualifiers::kKept
                                 ? std::string(excerpts[i].whole)
                                 : without_qualifiers(excerpts[i].whole);
      all[i] = &excerpts[i];
    }
    pick_words(all, kMaxWords);
    if (excerpts.front().words.empty()) continue;
    for (size_t i = 0; i < group.size(); ++i) labels[group[i]].*part = excerpts[i].text();
  }
}

std::string_view qualifier(const NameForms& forms) {
  return std::string_view(forms.qualified).substr(0, forms.qualified.size() - forms.bare.size());
}

// The bare name after the innermost `owners` of its classes and namespaces. An operator has one at
// least.
std::string with_owners(const NameForms& forms, int owners) {
  if (forms.bare.starts_with("operator")) owners = std::max(owners, 1);
  std::string_view hidden = qualifier(forms);
  for (; owners > 0 && !hidden.empty(); --owners) {
    hidden = hidden.substr(0, hidden.substr(0, hidden.size() - 2).rfind(':') + 1);
  }
  return clip(std::string_view(forms.qualified).substr(hidden.size()), kMaxBareBytes);
}

struct Namesake {
  const NameForms* forms = nullptr;
  std::string* name = nullptr;
};

// The fewest that tell as many of `namesakes` apart as more would.
int owners_needed(std::span<const Namesake> namesakes) {
  const auto count_distinct = [&](int owners) {
    std::unordered_set<std::string> names;
    for (const Namesake& namesake : namesakes) names.insert(with_owners(*namesake.forms, owners));
    return names.size();
  };
  const size_t most = count_distinct(kMaxOwners);
  int owners = 0;
  while (count_distinct(owners) < most) ++owners;
  return owners;
}

}  // namespace

std::string brief_name(std::string_view mangled) { return with_owners(name_forms(mangled), 0); }

CalleeNames::Names CalleeNames::among(std::span<const std::string_view> mangled) {
  Names names;
  std::unordered_map<std::string, std::vector<Namesake>> by_brief_name;
  for (const std::string_view name : mangled) {
    const auto [entry, new_here] = names.try_emplace(name);
    if (!new_here) continue;
    const auto [forms, added] = known_.try_emplace(name);
    if (added) {
      NameForms all = name_forms(name);
      forms->second = {std::move(all.bare), std::move(all.qualified)};
    }
    by_brief_name[with_owners(forms->second, 0)].push_back({&forms->second, &entry->second});
  }
  for (const auto& [brief, namesakes] : by_brief_name) {
    const int owners = namesakes.size() > 1 ? owners_needed(namesakes) : 0;
    for (const auto& [forms, name] : namesakes) *name = with_owners(*forms, owners);
  }
  return names;
}

std::vector<std::string> short_names(std::span<const std::string> mangled) {
  std::vector<NameForms> forms;
  std::vector<Label> labels;
  for (const std::string& name : mangled) {
    forms.push_back(name_forms(name));
    labels.push_back({.bare = clip(forms.back().bare, kMaxBareBytes)});
  }
  refine(labels, &Label::scope, [&](size_t i) { return qualifier(forms[i]); });
  for (const Qualifiers qualifiers : {Qualifiers::kDropped, Qualifiers::kKept}) {
    refine(
        labels, &Label::arguments, [&](size_t i) -> auto& { return forms[i].arguments; },
        qualifiers);
  }
  refine(
      labels, &Label::scope, [&](size_t i) -> auto& { return forms[i].scope; });
  refine(
      labels, &Label::parameters, [&](size_t i) -> auto& { return forms[i].parameters; });

  std::vector<std::string> names(labels.size());
  std::ranges::transform(labels, names.begin(), &Label::text);
  std::unordered_set<std::string> taken(names.begin(), names.end());
  for (const std::vector<size_t>& group : collisions(labels)) {
    size_t number = 0;
    for (const size_t i : group) {
      do {
        names[i] = fmt::format("{}#{}", labels[i].text(), ++number);
      } while (!taken.insert(names[i]).second);
    }
  }
  return names;
}

}  // namespace pcsample
