#include "symbolizer/names.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "symbolizer/own_stack.h"

namespace pcsample {
namespace {

// LLVM's demangler recurses without a limit, at worst once for each byte of the name.
constexpr size_t kStackBytesPerNameByte = 512;
constexpr size_t kMaxDemangledBytes = size_t{2} << 20;

constexpr size_t kMaxBareBytes = 80;
constexpr size_t kMaxPartBytes = 48;
constexpr std::string_view kGap = "...";

std::string take(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> text(allocated, &std::free);
  return text ? text.get() : "";
}

// Under separate compilation nvcc renames a static kernel to `__nv_static_N_<N bytes>_NAME`.
std::string_view without_static_prefix(std::string_view name) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!name.starts_with(kPrefix)) return name;
  uint32_t id_bytes = 0;
  const char* id = std::from_chars(name.data() + kPrefix.size(), name.end(), id_bytes).ptr;
  const size_t start = (id - name.data()) + size_t{id_bytes} + 2;
  return id_bytes > 0 && start < name.size() ? name.substr(start) : name;
}

// The device linker tells local copies of a function apart as `NAME$N`.
std::string_view without_copy_number(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool numbered = last > 0 && last < name.size() - 1 && name[last] == '$';
  return numbered ? name.substr(0, last) : name;
}

// `scope` without template arguments, parameter lists and the namespaces that have no name in the
// source: anonymous ones, and the one that nvcc puts static functions in.
std::string plain_scope(std::string_view scope) {
  std::string plain;
  std::string component;
  int depth = 0;
  for (const char c : scope) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) component += c;
    if ((c == '>' || c == ')') && depth > 0) --depth;
    if (component.ends_with("::")) {
      if (component != "::" && !component.starts_with("_INTERNAL_")) plain += component;
      component.clear();
    }
  }
  return plain;
}

void demangle(const std::string& mangled, NameForms& forms) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) return;
  const std::string bare = take(demangler.getFunctionBaseName(nullptr, nullptr));
  if (bare.empty()) return;
  forms.bare = bare;
  forms.full = take(demangler.finishDemangle(nullptr, nullptr));
  forms.templated = take(demangler.getFunctionName(nullptr, nullptr));
  forms.parameters = take(demangler.getFunctionParameters(nullptr, nullptr));
  forms.scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
  if (!forms.scope.empty() && !forms.scope.ends_with("::")) forms.scope += "::";
  forms.qualified = plain_scope(forms.scope) + bare;
  if (forms.templated.starts_with(forms.scope + bare)) {
    forms.arguments = forms.templated.substr(forms.scope.size() + bare.size());
  }
}

// `text`, with its middle left out if it is longer than `limit`.
std::string clip(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const size_t half = (limit - kGap.size()) / 2;
  return fmt::format("{}{}{}", text.substr(0, half), kGap, text.substr(text.size() - half));
}

// Shortens `texts` that are too long to the stretch in which they differ, widened to whole words.
// The bracket or `::` at each end stays.
std::vector<std::string> excerpts(const std::vector<std::string_view>& texts) {
  const std::string_view first = texts.front();
  size_t head = first.size();
  size_t tail = first.size();
  for (const std::string_view text : texts) {
    head = std::min<size_t>(head, std::ranges::mismatch(text, first).in1 - text.begin());
    const auto last = std::mismatch(text.rbegin(), text.rend(), first.rbegin(), first.rend());
    tail = std::min<size_t>(tail, last.first - text.rbegin());
  }
  constexpr std::string_view kSeparators = "<>(),: ";
  std::vector<std::string> shortened;
  for (const std::string_view text : texts) {
    if (text.size() <= kMaxPartBytes) {
      shortened.emplace_back(text);
      continue;
    }
    const size_t open = text.find_first_of("<(") == 0 ? 1 : 0;
    const size_t close = text.size() - (open == 1 ? 1 : 2);
    const size_t word = text.substr(0, head).find_last_of(kSeparators) + 1;
    const size_t begin = std::clamp(word, open, close);
    const size_t end = std::clamp(
        text.find_first_of(kSeparators, std::max(head, text.size() - tail)), begin, close);
    shortened.push_back(fmt::format("{}{}{}{}{}", text.substr(0, open), begin > open ? kGap : "",
                                    clip(text.substr(begin, end - begin), kMaxPartBytes),
                                    end < close ? kGap : "", text.substr(close)));
  }
  return shortened;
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

// Shows `detail(i)` as the `part` of those labels that it helps to tell apart.
template <typename Detail>
void refine(std::vector<Label>& labels, std::string Label::*part, Detail detail) {
  for (const std::vector<size_t>& group : collisions(labels)) {
    std::vector<std::string_view> details(group.size());
    std::ranges::transform(group, details.begin(), detail);
    if (std::ranges::adjacent_find(details, std::not_equal_to()) == details.end()) continue;
    std::vector<std::string> shown = excerpts(details);
    for (size_t i = 0; i < group.size(); ++i) labels[group[i]].*part = std::move(shown[i]);
  }
}

std::string_view qualifier(const NameForms& forms) {
  return std::string_view(forms.qualified).substr(0, forms.qualified.size() - forms.bare.size());
}

}  // namespace

NameForms name_forms(std::string_view mangled) {
  const std::string name(without_copy_number(without_static_prefix(mangled)));
  NameForms forms{name, name, name, name};
  if (name.starts_with("_Z") && name.size() <= kMaxDemangledBytes) {
    run_with_stack(name.size() * kStackBytesPerNameByte, [&] { demangle(name, forms); });
  }
  return forms;
}

std::string brief_name(std::string_view mangled) {
  const NameForms forms = name_forms(mangled);
  std::string_view owner = qualifier(forms);
  if (!forms.bare.starts_with("operator") || owner.empty()) return clip(forms.bare, kMaxBareBytes);
  owner.remove_prefix(owner.substr(0, owner.size() - 2).rfind(':') + 1);
  return clip(std::string(owner) + forms.bare, kMaxBareBytes);
}

std::vector<std::string> short_names(std::span<const std::string> mangled) {
  std::vector<NameForms> forms;
  std::vector<Label> labels;
  for (const std::string& name : mangled) {
    forms.push_back(name_forms(name));
    labels.push_back({.bare = clip(forms.back().bare, kMaxBareBytes)});
  }
  refine(labels, &Label::scope, [&](size_t i) { return qualifier(forms[i]); });
  refine(
      labels, &Label::arguments, [&](size_t i) -> auto& { return forms[i].arguments; });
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
