#include "analysis/causes/blame.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/causes/tracer.h"

namespace pcsample {
namespace {

// Operands are read long before a result is back.
constexpr double kOnlyReadWeight = 0.1;
// A suspect this many instructions back has half the weight: it has had time to finish.
constexpr double kHalvingDistance = 64;

using Weights = std::map<Index, double>;  // by cause

// A suspect on a path that is seldom taken gets little. One that runs more often than the waiter
// is still waited for only once.
Weights weigh(const Kernel& kernel, Index waiter, std::span<const Suspect> suspects) {
  Weights weights;
  for (const Suspect& suspect : suspects) {
    weights[suspect.at] += std::min(kernel.frequency(suspect.at), kernel.frequency(waiter)) *
                           (suspect.only_read ? kOnlyReadWeight : 1) /
                           (1 + suspect.distance / kHalvingDistance);
  }
  return weights;
}

// `fits` tells which kinds of work the sampled reason points to. If no setter does such work, the
// warp can still have been waiting for nothing but the setters.
std::vector<Suspect> scoreboard_suspects(const Kernel& kernel, Tracer& tracer, Index waiter,
                                         bool (*fits)(Work)) {
  std::vector<Suspect> setters = tracer.setters(waiter);
  const auto misfit = [&](const Suspect& one) { return !fits(kernel.operations[one.at].work); };
  if (!std::ranges::all_of(setters, misfit)) std::erase_if(setters, misfit);

  constexpr size_t kMostCopies = 256;
  std::vector<Suspect> suspects;
  for (const Suspect& setter : setters) {
    std::vector<Suspect> copies;
    if (kernel.operations[setter.at].work == Work::kCopyCommit && suspects.size() < kMostCopies) {
      copies = tracer.copies(setter.at);
    }
    if (copies.empty()) suspects.push_back(setter);
    for (const Suspect& copy : copies) {
      suspects.push_back({copy.at, setter.distance + copy.distance});
    }
  }
  return suspects;
}

// A warp that such an instruction holds up is sampled at the next one. Where none comes just
// before, it may be this one that cannot issue.
std::vector<Suspect> blocking_suspects(const Kernel& kernel, Tracer& tracer, Index waiter,
                                       Work work) {
  std::vector<Suspect> suspects = tracer.latest(waiter, {work});
  const bool adjacent = !suspects.empty() && suspects.front().distance == 1;
  if (adjacent) std::erase_if(suspects, [](const Suspect& one) { return one.distance > 1; });
  if (!adjacent && kernel.operations[waiter].work == work) return {{waiter}};
  return suspects;
}

// A warp waits for its last writes after its EXIT, and so is sampled at what follows that.
std::vector<Suspect> drain_suspects(const Kernel& kernel, Tracer& tracer, Index waiter) {
  const bool after_exit = waiter > 0 && kernel.operations[waiter - 1].opcode == "EXIT";
  return tracer.latest(after_exit ? waiter - 1 : waiter,
                       {Work::kGlobalStore, Work::kAtomic, Work::kBulkCopy});
}

std::vector<Suspect> find_suspects(const Kernel& kernel, Tracer& tracer, Index waiter,
                                   std::string_view reason) {
  constexpr std::pair<std::string_view, Work> kBlockers[] = {
      {"barrier", Work::kBarrier},
      {"membar", Work::kFence},
      {"sleeping", Work::kSleep},
      {"gmma", Work::kWarpgroupMultiply},
      {"warpgroup_arrive", Work::kWarpgroupFence}};
  if (reason == "long_scoreboard") return scoreboard_suspects(kernel, tracer, waiter, waits_long);
  if (reason == "short_scoreboard") return scoreboard_suspects(kernel, tracer, waiter, waits_short);
  if (reason == "drain") return drain_suspects(kernel, tracer, waiter);
  for (const auto& [name, work] : kBlockers) {
    if (reason == name) return blocking_suspects(kernel, tracer, waiter, work);
  }
  return {};
}

// The first `fraction` of `whole`. Issued and other samples are rounded apart, so that the ones
// not issued stay a subset in the difference of two such parts.
Counts first_part(const Counts& whole, double fraction) {
  if (fraction >= 1) return whole;
  const auto part = [&](uint64_t count) {
    const double rounded = std::round(static_cast<double>(count) * fraction);
    return rounded < static_cast<double>(count) ? static_cast<uint64_t>(rounded) : count;
  };
  const uint64_t both = std::min(whole.raw, whole.raw_not_issued);
  return {part(both) + part(whole.raw - both), part(both) + part(whole.raw_not_issued - both),
          whole.weighted * fraction, whole.weighted_not_issued * fraction};
}

// Each part is a difference of running totals, so the parts add up to the whole.
void share_out(const Kernel& kernel, uint32_t waiter, const StallCost& wait, const Weights& weights,
               std::vector<Blame>& blames) {
  double total = 0;
  for (const auto& [cause, weight] : weights) total += weight;
  double running = 0;
  Counts given;
  for (const auto& [cause, weight] : weights) {
    running += weight;
    const Counts sum = first_part(wait.counts, running < total ? running / total : 1);
    blames.push_back({waiter, cause * kInstructionBytes, wait.stall, kernel.operations[cause].work,
                      Counts{sum.raw - given.raw, sum.raw_not_issued - given.raw_not_issued,
                             sum.weighted - given.weighted,
                             sum.weighted_not_issued - given.weighted_not_issued}});
    given = sum;
  }
}

}  // namespace

std::vector<Blame> assign_blame(const Kernel& kernel) {
  std::vector<Blame> blames;
  Tracer tracer(kernel);
  for (const InstructionRow& row : kernel.rows) {
    const Index waiter = row.offset / kInstructionBytes;
    if (waiter >= kernel.flow.size()) continue;
    for (const StallCost& wait : row.cost.stalls) {
      const std::vector<Suspect> suspects =
          find_suspects(kernel, tracer, waiter, kernel.analysis.profile.stalls[wait.stall]);
      share_out(kernel, row.offset, wait, weigh(kernel, waiter, suspects), blames);
    }
  }
  std::ranges::stable_sort(
      blames, {}, [](const Blame& one) { return std::tuple(one.waiter, -one.counts.weighted); });
  return blames;
}

}  // namespace pcsample
