#include "analysis/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/stalls.h"
#include "analysis/student.h"

namespace pcsample {
namespace {

// The coarsest period that shows no bias, and those to recommend. docs/accuracy.md has the figures.
constexpr uint32_t kFairPeriod = 11;
constexpr uint32_t kSharpPeriod = 10;
constexpr uint32_t kPeriodForBriefWarps = 8;
// The hardware's round of a full SM's warps at kSharpPeriod.
constexpr uint64_t kBriefLifeCycles = 64 << kSharpPeriod;

using Key = std::pair<Index, Index>;  // a function and a context

std::map<Key, Counts> gather(std::span<const Sample> samples) {
  std::map<Key, Counts> gathered;
  auto latest = gathered.end();
  for (const Sample& sample : samples) {
    const Key key(sample.function, sample.context);
    if (latest == gathered.end() || latest->first != key) latest = gathered.try_emplace(key).first;
    latest->second += sample.counts;
  }
  return gathered;
}

double unseen_in(const Counts& counts) {
  return std::max(0.0, counts.weighted - static_cast<double>(counts.raw));
}

// What the whole run says of the samples that are extrapolated.
struct Extrapolation {
  // The square of the 95% error for each of them. So a part of the run has its part of the
  // variance.
  std::map<Key, double> squared_errors;
  std::vector<double> guessed_excess;  // by function: the cycles from one window, less the others
};

Extrapolation judge_extrapolation(const Profile& profile) {
  Extrapolation found{.guessed_excess = std::vector<double>(profile.code.functions.size())};
  if (profile.spreads.empty()) return found;
  const auto cycles_each = [&](Index context) {
    return std::exp2(profile.contexts[context].setup.period);
  };
  std::map<Key, Counts> whole = gather(profile.samples);
  for (const auto& [key, counts] : whole) {
    found.guessed_excess[key.first] -= counts.weighted * cycles_each(key.second);
  }
  for (const Spread& spread : profile.spreads) {
    const Key key(spread.function, spread.context);
    const double quantile = t_quantile(std::max<uint64_t>(spread.windows, 1));
    found.squared_errors[key] =
        (quantile * quantile * std::max(0.0, spread.variance) + spread.guessed * spread.guessed) /
        std::max(1.0, unseen_in(whole[key]));
    found.guessed_excess[spread.function] += 2 * spread.guessed * cycles_each(spread.context);
  }
  return found;
}

// Each warp issues each of a kernel's first instructions once. Their `selected` samples then stand
// for one cycle of each warp's life, and all samples for the whole of it. The very first is never
// seen to issue; a later one may lie in a loop, so the second smallest count is taken.
std::vector<bool> find_brief_warps(const Profile& profile, std::span<const Sample> samples) {
  struct Tallies {
    uint64_t all = 0;
    std::array<uint64_t, 4> opening{};
  };
  const Index selected = find_stall(profile.stalls, "selected");
  std::vector<Tallies> functions(profile.code.functions.size());
  for (const Sample& sample : samples) {
    Tallies& own = functions[sample.function];
    own.all += sample.counts.raw;
    const size_t at = sample.offset / kInstructionBytes;
    if (sample.stall == selected && at > 0 && at <= own.opening.size()) {
      own.opening.at(at - 1) += sample.counts.raw;
    }
  }
  std::vector<bool> brief;
  for (Tallies& own : functions) {
    std::ranges::sort(own.opening);
    brief.push_back(own.opening[1] > 1 && own.all / own.opening[1] < kBriefLifeCycles);
  }
  return brief;
}

}  // namespace

uint32_t Evidence::sharp_period() const {
  return brief_warps ? kPeriodForBriefWarps : kSharpPeriod;
}

std::vector<Evidence> weigh_evidence(const Profile& profile, std::span<const Sample> samples) {
  const auto [errors, guessed_excess] = judge_extrapolation(profile);
  const std::vector<bool> brief = find_brief_warps(profile, samples);
  std::vector<uint64_t> coarsest(profile.contexts.size());
  for (const Incident& incident : profile.incidents) {
    if (incident.kind != IncidentKind::kPeriodCoarsened || incident.context == kNone) continue;
    coarsest[incident.context] = std::max(coarsest[incident.context], incident.count);
  }

  std::vector<Evidence> evidence(profile.code.functions.size());
  std::vector<double> cycles(evidence.size());
  for (const auto& [key, counts] : gather(samples)) {
    const auto [function, context] = key;
    const Setup& setup = profile.contexts[context].setup;
    const double cycles_each = std::exp2(setup.period);
    const double unseen = unseen_in(counts);
    const auto error = errors.find(key);
    evidence[function].ticks += static_cast<double>(counts.raw) / std::max(setup.sm_count, 1U);
    evidence[function].extrapolation +=
        unseen * (error != errors.end() ? error->second : unseen) * cycles_each * cycles_each;
    evidence[function].coarse |= std::max<uint64_t>(setup.period, coarsest[context]) >
                                 (brief[function] ? kPeriodForBriefWarps : kFairPeriod);
    cycles[function] += counts.weighted * cycles_each;
  }
  for (size_t i = 0; i < evidence.size(); ++i) {
    evidence[i].first_launch = guessed_excess[i] > 0;
    evidence[i].brief_warps = brief[i];
    evidence[i].ticks = std::max(evidence[i].ticks, 1.0);
    if (cycles[i] > 0) evidence[i].extrapolation = std::sqrt(evidence[i].extrapolation) / cycles[i];
  }
  return evidence;
}

}  // namespace pcsample
