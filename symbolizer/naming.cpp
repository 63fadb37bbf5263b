#include "symbolizer/naming.h"

#include <map>
#include <set>

#include "symbolizer/names.h"

namespace pcsample {
namespace {

// A longer label is a type's name, which Kokkos makes up where the program gives none.
constexpr size_t kLongestName = 80;

// The innermost label that all of a kernel's launches had, by mangled name; otherwise empty.
std::map<std::string_view, std::string_view> sole_labels(std::span<const Trace> traces) {
  std::map<std::string_view, std::string_view> labels;
  for (const Trace& trace : traces) {
    for (const auto& [key, durations] : trace.sums) {
      if (key.kernel == kNone) continue;
      std::string_view label;
      if (key.label != kNone) label = trace.labels[key.label].name;
      const auto entry = labels.try_emplace(trace.kernels[key.kernel].mangled_name, label).first;
      if (entry->second != label || label.size() > kLongestName) entry->second = {};
    }
  }
  return labels;
}

// A label stands alone if it has one kernel and no label inside it. Otherwise it goes before each
// kernel's name.
void apply_labels(std::span<const std::string> mangled, std::span<const Trace> traces,
                  std::vector<std::string>& names) {
  std::map<std::string_view, std::string_view> labels = sole_labels(traces);
  std::map<std::string_view, size_t> uses;
  for (const std::string& name : mangled) ++uses[labels[name]];
  for (const Trace& trace : traces) {
    for (const Label& label : trace.labels) {
      if (label.parent != kNone) ++uses[trace.labels[label.parent].name];
    }
  }
  std::set<std::string> taken(names.begin(), names.end());
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string label(labels[mangled[i]]);
    if (label.empty() || label == names[i]) continue;
    const bool alone = uses[label] == 1 && !taken.contains(label);
    const std::string name = alone ? label : label + ": " + names[i];
    if (taken.insert(name).second) names[i] = name;
  }
}

}  // namespace

void assign_short_names(Code& code, std::span<Trace> traces) {
  std::vector<std::string> mangled;
  std::map<std::string_view, Index> positions;  // kNone for a name that several cubins define
  for (const Function& function : code.functions) {
    const auto [entry, added] = positions.try_emplace(function.mangled_name, mangled.size());
    if (!added) entry->second = kNone;
    mangled.push_back(function.mangled_name);
  }
  for (const Trace& trace : traces) {
    for (const TracedKernel& kernel : trace.kernels) {
      if (positions.try_emplace(kernel.mangled_name, mangled.size()).second) {
        mangled.push_back(kernel.mangled_name);
      }
    }
  }
  std::vector<std::string> names = short_names(mangled);
  apply_labels(mangled, traces, names);

  for (size_t i = 0; i < code.functions.size(); ++i) code.functions[i].short_name = names[i];
  for (Trace& trace : traces) {
    for (TracedKernel& kernel : trace.kernels) {
      const Index position = positions.at(kernel.mangled_name);
      kernel.short_name =
          position != kNone ? names[position] : brief_name(kernel.mangled_name) + " [all variants]";
    }
  }
}

}  // namespace pcsample
