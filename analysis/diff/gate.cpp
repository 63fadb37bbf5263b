#include "analysis/diff/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/remarks.h"

namespace pcsample {
namespace {

// Each of these makes a run look faster than it is, or the other slower.
std::string obstacle_in(const Diff& diff) {
  for (const Side side : {kNew, kBase}) {
    if (!diff.analyses[side]->health.complete) {
      return fmt::format("the {} profile is incomplete", kSideNames[side]);
    }
    if (diff.total.sm_ns(side) <= 0) {
      return fmt::format("the {} profile has no samples to compare", kSideNames[side]);
    }
  }
  if (diff.profile(kBase).run.exit_status != diff.profile(kNew).run.exit_status) {
    return "the program's exit status differs, so it may not have done the same work";
  }
  return {};
}

// One that is only in the new profile may be an old one renamed, so it counts only in the total.
std::vector<Index> judged_kernels(const Diff& diff) {
  std::vector<Index> judged;
  for (Index kernel = 0; kernel < diff.kernels.size(); ++kernel) {
    const Change& time = diff.kernels[kernel].time;
    const auto sampled = [&](Side side) { return time.sm_ns(side) > 0; };
    const auto matters = [&](Side side) {
      return time.sm_ns(side) >= kLeastJudgedShare * diff.total.sm_ns(side);
    };
    if (std::ranges::all_of(kSides, sampled) && std::ranges::any_of(kSides, matters)) {
      judged.push_back(kernel);
    }
  }
  return judged;
}

bool has_windows(const Diff& diff) {
  return std::ranges::any_of(
      diff.analyses, [](const Analysis* analysis) { return analysis->health.totals.windows > 0; });
}

void check(Gate& gate, Index kernel, const Change& time, double false_alarms) {
  const double widening = normal_quantile(false_alarms) / deviations_of_noise();
  const GateCheck result{kernel, time.relative(time.delta_ns()).value_or(0),
                         time.relative(widening * time.noise_ns()).value_or(0)};
  ++gate.checks;
  if (result.growth > std::max(gate.limit, result.resolution)) {
    gate.failures.push_back(result);
  } else if (result.resolution > gate.limit && result.growth + result.resolution > gate.limit) {
    gate.unresolved.push_back(result);
  }
}

}  // namespace

Gate judge(const Diff& diff, double limit) {
  Gate gate{limit, obstacle_in(diff)};
  if (!gate.obstacle.empty()) return gate;

  // The total has half of the false alarms, and the kernels share the rest (Bonferroni's bound).
  if (diff.kernels.size() == 1) {
    check(gate, 0, diff.total, kFalseAlarms);
  } else {
    check(gate, kNone, diff.total, kFalseAlarms / 2);
    const std::vector<Index> judged = judged_kernels(diff);
    for (const Index kernel : judged) {
      check(gate, kernel, diff.kernels[kernel].time,
            kFalseAlarms / 2 / static_cast<double>(judged.size()));
    }
  }
  std::ranges::stable_sort(gate.unresolved, std::greater(), [limit](const GateCheck& check) {
    return std::pair(check.growth > limit, check.resolution);
  });
  // The error of a few windows falls much faster than a count's does.
  if (!gate.unresolved.empty() && limit > 0 && !has_windows(diff)) {
    const GateCheck coarsest = std::ranges::max(gate.unresolved, {}, &GateCheck::resolution);
    gate.longer = std::pow(coarsest.resolution / limit, 2);
  }
  return gate;
}

}  // namespace pcsample
