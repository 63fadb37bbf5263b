#include "analysis/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/stalls.h"
#include "base/error.h"
#include "store/packing.h"
#include "store/tally.h"
#include "symbolizer/allowlist.h"

namespace pcsample {
namespace {

constexpr size_t kSuggestions = 3;

double seconds(int64_t time_ns) { return static_cast<double>(time_ns) / 1e9; }

// Sets the flag of each function that `entry` names, and says whether there was one.
bool mark(const Code& code, const std::string& entry, bool value, std::vector<bool>& flags) {
  const Allowlist list({&entry, 1}, {});
  bool found = false;
  for (size_t i = 0; i < flags.size(); ++i) {
    const Function& function = code.functions[i];
    if (function.short_name != entry && !list.selects(function.mangled_name)) continue;
    flags[i] = value;
    found = true;
  }
  return found;
}

// What one function did in one context.
struct Portion {
  Counts whole;
  Counts taken;
  bool located = true;  // the taken slices say which PCs their samples fell on
};

}  // namespace

std::vector<bool> select_functions(const Code& code, const Selection& selection) {
  std::vector<bool> flags(code.functions.size(), selection.kernels.empty());
  for (const std::string& entry : selection.kernels) {
    if (mark(code, entry, true, flags) || code.functions.empty()) continue;
    std::vector<std::string> names(code.functions.size());
    std::ranges::transform(code.functions, names.begin(), &Function::mangled_name);
    throw Error(fmt::format("no sampled kernel matches {}; the nearest are {}", entry,
                            fmt::join(nearest_names(entry, names, kSuggestions), ", ")));
  }
  for (const std::string& entry : selection.excluded_kernels) mark(code, entry, false, flags);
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
  const double middle_s = (seconds(slice.begin_ns) + seconds(slice.end_ns)) / 2;
  return middle_s >= selection.from_s.value_or(-INFINITY) &&
         middle_s < selection.to_s.value_or(INFINITY);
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
