#include "analysis/evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/student.h"

namespace pcsample {
namespace {

// A few windows can agree by chance, or because all were early. So one more is imagined, which
// differs from their mean by this share.
constexpr double kImaginedDeviation = 0.1;

// The 95% error of a mean launch, as a share of it.
double launch_error(const Spread& spread) {
  if (spread.windows < 2 || spread.sum <= 0) return 1;
  const auto count = static_cast<double>(spread.windows);
  const double mean = spread.sum / count;
  const double squares = std::max(0.0, spread.sum_of_squares / (mean * mean) - count);
  const double variance = (squares + kImaginedDeviation * kImaginedDeviation) / count;
  // Kish's number of equal windows that these unequal ones are worth.
  const double effective =
      std::clamp(spread.weights * spread.weights / spread.squared_weights, 1.0, count);
  return t_quantile(spread.windows) * std::sqrt(variance / effective);
}

}  // namespace

std::vector<Evidence> weigh_evidence(const Profile& profile, std::span<const Sample> samples) {
  struct Gathered {
    Counts counts;
    Spread spread;
  };
  std::map<std::pair<Index, Index>, Gathered> gathered;
  auto latest = gathered.end();
  for (const Sample& sample : samples) {
    const std::pair key(sample.function, sample.context);
    if (latest == gathered.end() || latest->first != key) latest = gathered.try_emplace(key).first;
    latest->second.counts += sample.counts;
  }
  for (const Spread& spread : profile.spreads) {
    gathered[{spread.function, spread.context}].spread = spread;
  }
  std::vector<uint64_t> coarsest(profile.contexts.size());
  for (const Incident& incident : profile.incidents) {
    if (incident.kind != IncidentKind::kPeriodCoarsened || incident.context == kNone) continue;
    coarsest[incident.context] = std::max(coarsest[incident.context], incident.count);
  }

  std::vector<Evidence> evidence(profile.code.functions.size());
  std::vector<double> cycles(evidence.size());
  for (const auto& [key, own] : gathered) {
    const auto [function, context] = key;
    const Setup& setup = profile.contexts[context].setup;
    const auto raw = static_cast<double>(own.counts.raw);
    const double cycles_each = std::exp2(setup.period);
    const double unseen = std::max(0.0, own.counts.weighted - raw);
    evidence[function].ticks += raw / std::max(setup.sm_count, 1U);
    evidence[function].extrapolation +=
        std::pow(unseen * cycles_each * launch_error(own.spread), 2);
    evidence[function].coarse |=
        std::max<uint64_t>(setup.period, coarsest[context]) >= kLeastBiasedPeriod;
    cycles[function] += own.counts.weighted * cycles_each;
  }
  for (size_t i = 0; i < evidence.size(); ++i) {
    evidence[i].ticks = std::max(evidence[i].ticks, 1.0);
    if (cycles[i] > 0) evidence[i].extrapolation = std::sqrt(evidence[i].extrapolation) / cycles[i];
  }
  return evidence;
}

}  // namespace pcsample
