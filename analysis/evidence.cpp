#include "analysis/evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/student.h"

namespace pcsample {
namespace {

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

// The square of the 95% error, for each sample that is extrapolated. So a part of the run has its
// part of the variance.
std::map<Key, double> squared_errors(const Profile& profile) {
  std::map<Key, double> errors;
  if (profile.spreads.empty()) return errors;
  std::map<Key, Counts> whole = gather(profile.samples);
  for (const Spread& spread : profile.spreads) {
    const Key key(spread.function, spread.context);
    const double quantile = t_quantile(std::max<uint64_t>(spread.windows, 1));
    errors[key] =
        (quantile * quantile * std::max(0.0, spread.variance) + spread.guessed * spread.guessed) /
        std::max(1.0, unseen_in(whole[key]));
  }
  return errors;
}

}  // namespace

std::vector<Evidence> weigh_evidence(const Profile& profile, std::span<const Sample> samples) {
  const std::map<Key, double> errors = squared_errors(profile);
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
    evidence[function].coarse |=
        std::max<uint64_t>(setup.period, coarsest[context]) >= kLeastBiasedPeriod;
    cycles[function] += counts.weighted * cycles_each;
  }
  std::vector<double> guessed_cycles(evidence.size());
  for (const Spread& spread : profile.spreads) {
    guessed_cycles[spread.function] +=
        spread.guessed * std::exp2(profile.contexts[spread.context].setup.period);
  }
  for (size_t i = 0; i < evidence.size(); ++i) {
    evidence[i].first_launch = guessed_cycles[i] > cycles[i] / 2;
    evidence[i].ticks = std::max(evidence[i].ticks, 1.0);
    if (cycles[i] > 0) evidence[i].extrapolation = std::sqrt(evidence[i].extrapolation) / cycles[i];
  }
  return evidence;
}

}  // namespace pcsample
