#include "analysis/causes/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "analysis/causes/rules.h"

namespace pcsample {
namespace {

// Advice needs this much of its kernel at the low end of the error bar, and this many ticks.
constexpr double kLeastShare = 0.05;
constexpr double kLeastTicks = 10;
// A time for one run of an instruction needs this many raw samples in which it issued.
constexpr double kLeastIssues = 50;

// One problem's samples at one instruction.
struct Sign {
  Counts all;
  Counts removable;
};
using Signs = std::map<Index, Sign>;

Counts idle_part(const Counts& counts) {
  return {counts.raw_not_issued, counts.raw_not_issued, counts.weighted_not_issued,
          counts.weighted_not_issued};
}

// The compiler's routines have no lines, so their samples go to their busiest call.
std::map<Index, Index> busiest_calls(const Kernel& kernel) {
  std::map<Index, Index> calls;  // by entry
  for (const Index entry : kernel.flow.entries()) {
    const std::span<const Index> all = kernel.flow.calls_to(entry);
    if (all.empty() || !in_division_routine(kernel.function.instructions[entry])) continue;
    calls[entry] = std::ranges::max(all, {}, [&](Index call) { return kernel.frequency(call); });
  }
  return calls;
}

std::map<Problem, Signs> gather(const Kernel& kernel, const Rules& rules,
                                std::span<const InstructionRow> caused) {
  const std::map<Index, Index> calls = busiest_calls(kernel);
  std::map<Problem, Signs> problems;
  for (const InstructionRow& row : caused) {
    const Index waiter = row.offset / kInstructionBytes;
    if (waiter >= kernel.flow.size()) continue;
    for (const auto& [stall, counts] : row.cost.stalls) {
      const std::string_view reason = kernel.analysis.profile.stalls[stall];
      const Index at = rules.culprit(waiter, reason);
      const std::optional<Problem> problem = rules.judge(at, reason);
      if (!problem) continue;
      const auto call = calls.find(kernel.flow.entry_of(at));
      Sign& sign = problems[*problem][call == calls.end() ? at : call->second];
      sign.all += counts;
      sign.removable +=
          describe(*problem).saving == Saving::kAllSamples ? counts : idle_part(counts);
    }
  }
  return problems;
}

// One problem's samples on one line.
struct Site {
  Place place;
  Index at = kNone;  // its costliest instruction
  Sign sign;
  double issues = 0;
};

std::vector<Site> by_line(const Kernel& kernel, const Signs& signs) {
  std::map<Place, Site> lines;
  for (const auto& [at, sign] : signs) {
    const Place place = place_of(kernel.analysis.profile.code, kernel.function.instructions[at]);
    Site& site = lines.try_emplace(place, Site{place, at}).first->second;
    if (sign.removable.weighted > signs.at(site.at).removable.weighted) site.at = at;
    site.sign.all += sign.all;
    site.sign.removable += sign.removable;
    site.issues += kernel.issues[at];
  }
  std::vector<Site> sites;
  sites.reserve(lines.size());
  for (const auto& [place, site] : lines) sites.push_back(site);
  std::ranges::stable_sort(sites, {}, [](const Site& one) { return -one.sign.removable.weighted; });
  return sites;
}

// A warp issues for one cycle, so the ratio of the two kinds of samples is a time.
std::string wait_sentence(const Site& site, std::string_view what) {
  const Counts& all = site.sign.all;
  if (site.issues * static_cast<double>(all.raw) < kLeastIssues * all.weighted) return "";
  const double cycles = all.weighted / site.issues;
  const double second_digit = std::pow(10, std::floor(std::log10(std::max(cycles, 10.0))) - 1);
  return fmt::format(" A warp waits about {:.0f} cycles for each {} here.",
                     std::round(cycles / second_digit) * second_digit, what);
}

std::string stride_sentence(LaneValue stride) {
  if (stride.step_known()) {
    return fmt::format(" Neighbouring threads are {} bytes apart.", std::abs(stride.step()));
  }
  return stride.kind == LaneValue::Kind::kScaled
             ? " The distance between neighbouring threads is multiplied by a run-time value."
             : " The addresses could not be worked out from the code.";
}

std::string fetch_sentence(const Kernel& kernel, Index at) {
  const Index loop = kernel.nest.innermost[at];
  if (loop == kNone) return " This code is in no loop, so each warp runs it once.";
  return fmt::format(" The loop here has {} bytes of code.",
                     uint64_t{kernel.nest.loops[loop].instruction_count} * kInstructionBytes);
}

// What the code and the samples say about the costliest line.
std::string details(const Kernel& kernel, const Rules& rules,
                    const std::optional<Resources>& resources, Problem problem, const Site& site) {
  switch (problem) {
    case Problem::kLoadLatency:
      return wait_sentence(site, "load");
    case Problem::kCopyLatency:
      return wait_sentence(site, "copy");
    case Problem::kAtomics:
      return wait_sentence(site, "atomic") +
             (rules.stride(site.at).uniform() ? " All threads of a warp use one address." : "");
    case Problem::kBarrierImbalance:
      return wait_sentence(site, "barrier");
    case Problem::kRegisterSpills:
    case Problem::kLocalArray:
      if (!resources) return "";
      return fmt::format(" A thread has {} registers and {} bytes of local memory.",
                         resources->registers, resources->local_bytes);
    case Problem::kBankConflicts: {
      const std::optional<uint32_t> ways = rules.conflict_ways(site.at);
      return wait_sentence(site, "access") + stride_sentence(rules.stride(site.at)) +
             (ways ? fmt::format(" That is a {}-way conflict.", *ways) : "");
    }
    case Problem::kUncoalescedAccess:
      return stride_sentence(rules.stride(site.at));
    case Problem::kNarrowAccess:
      return fmt::format(" A thread moves {} bits at a time here.",
                         8 * kernel.operations[site.at].access_bytes());
    case Problem::kSlowDivision:
      return kernel.flow.callee(site.at) != kNone ? " This line calls the compiler's slow path."
                                                  : "";
    case Problem::kAccidentalFp64:
      return " Floats are converted to doubles, and the results straight back.";
    case Problem::kScarceFp64:
      return "";
    case Problem::kDependentChain:
      return fmt::format(" The kernel's schedulers issue in {:.0f}% of their cycles.",
                         100 * kernel.analysis.row_of(kernel.index).issuing.utilization);
    case Problem::kInstructionFetch:
      return fetch_sentence(kernel, site.at);
  }
  return "";
}

std::string summary(const ProblemText& text, const Advice& advice, std::span<const Site> sites) {
  std::string sentence =
      fmt::format("{:.0f}% of the kernel's samples {}{}.", 100 * advice.of_kernel.value,
                  text.samples, text.saving == Saving::kIdleSamples ? " while nothing issues" : "");
  constexpr double kNearlyAll = 0.95;
  const double here = share(sites.front().sign.removable, advice.counts);
  if (here < kNearlyAll) {
    sentence += fmt::format(" Of the {} lines that cause them, this one has the most: {:.0f}%.",
                            sites.size(), 100 * here);
  }
  return sentence;
}

}  // namespace

std::vector<Advice> advise(const Kernel& kernel, const std::optional<Resources>& resources,
                           std::span<const InstructionRow> caused) {
  const Analysis& analysis = kernel.analysis;
  const Evidence& evidence = analysis.row_of(kernel.index).evidence;
  const double ticks = evidence.ticks;
  std::vector<Advice> all;
  if (ticks < kLeastTicks) return all;
  const Rules rules(kernel, caused);
  for (const auto& [problem, signs] : gather(kernel, rules, caused)) {
    // A first launch fetches its code from memory, which says nothing of the later ones.
    if (problem == Problem::kInstructionFetch && evidence.first_launch) continue;
    const ProblemText text = describe(problem);
    Advice advice{
        .id = text.id, .title = text.title, .kernel = kernel.index, .remedy = text.remedy};
    for (const auto& [at, sign] : signs) advice.counts += sign.removable;
    advice.of_kernel = share_of_kernel(analysis, kernel.index, advice.counts);
    if (advice.of_kernel.low < kLeastShare || advice.of_kernel.value * ticks < kLeastTicks)
      continue;
    advice.of_run = share_of_run(analysis, kernel.index, advice.counts);
    const std::vector<Site> sites = by_line(kernel, signs);
    advice.place = sites.front().place;
    advice.offset = sites.front().at * kInstructionBytes;
    advice.evidence =
        summary(text, advice, sites) + details(kernel, rules, resources, problem, sites.front());
    all.push_back(std::move(advice));
  }
  std::ranges::stable_sort(all, {}, [](const Advice& one) { return -one.counts.weighted; });
  return all;
}

}  // namespace pcsample
