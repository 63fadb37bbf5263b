#include "analysis/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/chooser.h"
#include "analysis/stalls.h"
#include "base/error.h"
#include "store/packing.h"
#include "store/tally.h"

namespace pcsample {
namespace {

constexpr size_t kSuggestions = 3;

// Throws unless `entry` names a kernel that was sampled or traced.
void check_known(const Profile& profile, const std::string& entry) {
  const Chooser chooser({&entry, 1}, {});
  for (const Function& function : profile.code.functions) {
    if (chooser.judge(function.mangled_name, function.short_name).included) return;
  }
  for (const Trace& trace : profile.traces) {
    const Chooser::Verdicts verdicts = chooser.judge(trace);
    for (const auto& [key, durations] : trace.sums) {
      if (verdicts.selects(key)) return;
    }
  }
  std::vector<std::string> names = traced_names(profile);
  for (const Function& function : profile.code.functions) names.push_back(function.mangled_name);
  if (names.empty()) return;
  throw Error(fmt::format("no sampled kernel matches {}; the nearest are {}", entry,
                          fmt::join(nearest_names(entry, names, kSuggestions), ", ")));
}

// What one function did in one context.
struct Portion {
  Counts whole;
  Counts taken;
  bool located = true;  // the taken slices say which PCs their samples fell on
};

}  // namespace

std::vector<std::string> traced_names(const Profile& profile) {
  std::vector<std::string> names;
  for (const Trace& trace : profile.traces) {
    for (const TracedKernel& kernel : trace.kernels) names.push_back(kernel.mangled_name);
    for (const Label& label : trace.labels) names.push_back(label.name);
  }
  return names;
}

std::vector<bool> select_functions(const Profile& profile, const Selection& selection) {
  for (const std::string& entry : selection.kernels) check_known(profile, entry);
  const Chooser chooser(selection.kernels, selection.excluded_kernels);
  // What the labels around each kernel's launches came to.
  std::map<std::string_view, std::set<std::pair<bool, bool>>> labelled;
  for (const Trace& trace : profile.traces) {
    const Chooser::Verdicts verdicts = chooser.judge(trace);
    for (const auto& [key, durations] : trace.sums) {
      if (key.kernel == kNone) continue;
      const Verdict verdict = verdicts.of_label(key.label);
      labelled[trace.kernels[key.kernel].mangled_name].emplace(verdict.included, verdict.excluded);
    }
  }
  std::vector<bool> flags;
  for (const Function& function : profile.code.functions) {
    const Verdict own = chooser.judge(function.mangled_name, function.short_name);
    const auto launches = labelled.find(function.mangled_name);
    flags.push_back(launches == labelled.end()
                        ? own.selected()
                        : std::ranges::any_of(launches->second, [own](const auto& labels) {
                            return (own | Verdict{labels.first, labels.second}).selected();
                          }));
  }
  return flags;
}

std::vector<bool> select_stalls(const Profile& profile, const Selection& selection) {
  std::vector<bool> flags(profile.stalls.size(), selection.stalls.empty());
  for (const std::string& name : selection.stalls) {
    std::string family = name;
    std::ranges::replace(family, '_', ' ');
    bool known = std::ranges::count(kFamilyNames, family) > 0 || describe_stall(name).words != name;
    for (size_t i = 0; i < flags.size(); ++i) {
      const StallReason reason = describe_stall(profile.stalls[i]);
      if (reason.name == name || reason.family_name() == family) flags[i] = known = true;
    }
    if (!known) {
      throw Error(fmt::format("{} is no stall reason ({}) or family ({})", name,
                              fmt::join(profile.stalls, ", "), fmt::join(kFamilyNames, ", ")));
    }
  }
  return flags;
}

bool selects(const Selection& selection, const Slice& slice) {
  return selection.covers((seconds(slice.begin_ns) + seconds(slice.end_ns)) / 2);
}

Excerpt select_time(const Profile& profile, const Selection& selection) {
  Excerpt excerpt{.begin_ns = INT64_MAX};
  std::map<std::pair<Index, Index>, Portion> portions;
  Tally located;
  for (const Slice& slice : profile.slices) {
    Portion& portion = portions[{slice.context, slice.function}];
    const Counts counts{.raw = slice.raw, .weighted = slice.weighted};
    portion.whole += counts;
    if (!selects(selection, slice)) continue;
    portion.taken += counts;
    excerpt.begin_ns = std::min(excerpt.begin_ns, slice.begin_ns);
    excerpt.end_ns = std::max(excerpt.end_ns, slice.end_ns);
    if (slice.packed.empty()) {
      portion.located &= slice.raw == 0;
    } else {
      for (const Sample& sample : unpack_slice(slice, profile.stalls.size())) located.add(sample);
    }
  }
  if (excerpt.begin_ns == INT64_MAX && !profile.slices.empty()) {
    throw Error(fmt::format(
        "no time slice lies mostly in that range; the samples are from {:.2f} to {:.2f} s",
        seconds(std::ranges::min(profile.slices, {}, &Slice::begin_ns).begin_ns),
        seconds(std::ranges::max(profile.slices, {}, &Slice::end_ns).end_ns)));
  }

  // Only a function that the range cuts, and that had windows or was watched in it, needs slices.
  const auto from_slices = [](const Portion& portion) {
    return portion.located && portion.taken.raw > 0 &&
           portion.taken.weighted != portion.whole.weighted;
  };
  for (Sample sample : located.samples()) {
    const Portion& portion = portions[{sample.context, sample.function}];
    if (!from_slices(portion) || portion.taken.weighted <= 0) continue;
    const double weight = portion.taken.weighted / static_cast<double>(portion.taken.raw);
    sample.counts.weighted = weight * static_cast<double>(sample.counts.raw);
    sample.counts.weighted_not_issued = weight * static_cast<double>(sample.counts.raw_not_issued);
    excerpt.samples.push_back(sample);
  }
  for (Sample sample : profile.samples) {
    const Portion& portion = portions[{sample.context, sample.function}];
    if (from_slices(portion) || portion.taken.weighted <= 0 || portion.whole.weighted <= 0)
      continue;
    const double part = portion.taken.weighted / portion.whole.weighted;
    const double seen = static_cast<double>(portion.taken.raw) /
                        static_cast<double>(std::max<uint64_t>(portion.whole.raw, 1));
    const auto scaled = [seen](uint64_t raw) {
      return static_cast<uint64_t>(std::llround(seen * static_cast<double>(raw)));
    };
    const Counts whole = sample.counts;
    sample.counts = {scaled(whole.raw), scaled(whole.raw_not_issued), part * whole.weighted,
                     part * whole.weighted_not_issued};
    excerpt.assumed |= part != 1;
    excerpt.samples.push_back(sample);
  }
  return excerpt;
}

}  // namespace pcsample
