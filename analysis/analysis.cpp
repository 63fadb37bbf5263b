#include "analysis/analysis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_map>

#include "analysis/confidence.h"
#include "analysis/rank.h"
#include "analysis/trace_notices.h"
#include "base/parallel.h"

namespace pcsample {
namespace {

constexpr size_t kMostThreads = 8;
constexpr double kNotedError = 0.05;      // of the run
constexpr double kNotedImbalance = 0.05;  // over the mean

uint32_t smallest_period(const Profile& profile) {
  const auto period = [](const Context& context) { return context.setup.period; };
  const auto finest = std::ranges::min_element(profile.contexts, {}, period);
  return finest == profile.contexts.end() ? 0 : period(*finest);
}

Counts scaled_to(uint32_t period, const Profile& profile, const Sample& sample) {
  const auto doublings = static_cast<int>(profile.contexts[sample.context].setup.period - period);
  Counts counts = sample.counts;
  counts.weighted = std::ldexp(counts.weighted, doublings);
  counts.weighted_not_issued = std::ldexp(counts.weighted_not_issued, doublings);
  return counts;
}

// The samples of each function that is selected, in runs as they were stored.
using Runs = std::vector<std::span<const Sample>>;

std::vector<Runs> runs_by_function(std::span<const Sample> samples,
                                   const std::vector<bool>& functions) {
  std::vector<Runs> runs(functions.size());
  for (auto first = samples.begin(); first != samples.end();) {
    const Index function = first->function;
    const auto last = std::find_if(first, samples.end(),
                                   [&](const Sample& each) { return each.function != function; });
    if (functions[function]) runs[function].emplace_back(first, last);
    first = last;
  }
  return runs;
}

// One kernel's part of each ranking.
struct Rollup {
  KernelRow kernel;
  std::vector<InstructionRow> instructions;  // in the order of the code
  std::vector<WorkerRow> workers;
};

Rollup roll_up(const Analysis& analysis, const Runs& runs, const std::vector<bool>& stalls,
               const Workers& workers, KernelRow kernel) {
  Rollup rollup{.workers = workers.rows};
  std::vector<InstructionRow>& rows = rollup.instructions;
  std::unordered_map<uint32_t, size_t> positions;  // by offset, once offsets have stopped rising
  const auto row_at = [&](uint32_t offset) -> InstructionRow& {
    if (!rows.empty() && rows.back().offset == offset) return rows.back();
    if (!positions.empty() || (!rows.empty() && offset < rows.back().offset)) {
      for (size_t i = positions.size(); i < rows.size(); ++i) positions[rows[i].offset] = i;
      if (const auto known = positions.find(offset); known != positions.end())
        return rows[known->second];
    }
    return rows.emplace_back(InstructionRow{kernel.kernel, offset});
  };
  const double cycles_each = std::exp2(analysis.period);
  IssueCounter counter(analysis.profile.stalls);
  for (const std::span<const Sample> run : runs) {
    for (const Sample& sample : run) {
      const Counts counts = scaled_to(analysis.period, analysis.profile, sample);
      counter.add(sample.stall, counts);
      if (!stalls[sample.stall]) continue;
      row_at(sample.offset).cost.add(sample.stall, counts);
      const uint32_t clock_khz = analysis.profile.contexts[sample.context].setup.clock_khz;
      const double sm_ns = clock_khz > 0 ? counts.weighted * cycles_each * 1e6 / clock_khz : 0;
      kernel.sm_ns += sm_ns;
      const Index worker = workers.of_context[sample.context];
      if (worker != kNone) rollup.workers[worker].add(counts, sm_ns);
    }
  }
  if (!positions.empty()) std::ranges::sort(rows, {}, &InstructionRow::offset);
  for (InstructionRow& row : rows) {
    row.cost.rank_stalls();
    kernel.cost.add(row.cost);
  }
  kernel.balance = balance_of(rollup.workers);
  kernel.evidence.ticks =
      std::max(1.0, kernel.evidence.ticks * share(kernel.cost.counts, counter.whole()));
  kernel.issuing = counter.result(analysis.period);
  rollup.kernel = std::move(kernel);
  return rollup;
}

// Kernels are summed in parallel, and then put together in order, so that every run rounds alike.
void add_rows(Analysis& analysis, std::span<const Sample> samples) {
  const Profile& profile = analysis.profile;
  const std::vector<bool> stalls = select_stalls(profile, analysis.selection);
  const std::vector<Runs> runs =
      runs_by_function(samples, select_functions(profile, analysis.selection));
  const std::vector<Evidence> evidence = weigh_evidence(profile, samples);
  const Workers workers(profile);
  std::vector<Rollup> rollups(runs.size());
  std::vector<std::vector<FunctionRow>> functions(runs.size());
  std::vector<std::vector<LineRow>> lines(runs.size());
  in_parallel(runs.size(), kMostThreads, [&](Index i) {
    rollups[i] =
        roll_up(analysis, runs[i], stalls, workers, {.kernel = i, .evidence = evidence[i]});
    const Rows<InstructionRow> own(rollups[i].instructions.begin(), rollups[i].instructions.end());
    functions[i] = self_functions(profile.code, own);
    lines[i] = self_lines(profile.code, own);
  });

  analysis.workers = workers.rows;
  std::vector<std::vector<InstructionRow>> instructions;
  for (Rollup& rollup : rollups) {
    if (rollup.instructions.empty()) continue;
    for (size_t i = 0; i < rollup.workers.size(); ++i) {
      analysis.workers[i].add(rollup.workers[i].counts, rollup.workers[i].sm_ns);
    }
    analysis.total.add(rollup.kernel.cost);
    analysis.kernels.push_back(std::move(rollup.kernel));
    instructions.push_back(std::move(rollup.instructions));
  }
  analysis.total.rank_stalls();
  std::ranges::stable_sort(analysis.workers, std::greater(), &WorkerRow::sm_ns);
  rank(analysis.kernels);
  analysis.functions = ranking_of<FunctionRow>(functions);
  analysis.lines = ranking_of<LineRow>(lines);
  analysis.instructions = ranking_of<InstructionRow>(instructions);
}

// So that a part is never taken for the whole.
void note_selection(Analysis& analysis, const Excerpt& excerpt) {
  const Selection& selection = analysis.selection;
  std::vector<std::string> limits;
  const auto list = [&](std::string_view words, const std::vector<std::string>& entries) {
    if (!entries.empty()) limits.push_back(fmt::format("{} {}", words, fmt::join(entries, ", ")));
  };
  list("kernels", selection.kernels);
  list("kernels other than", selection.excluded_kernels);
  list("stalls", selection.stalls);
  if (!excerpt.samples.empty()) {
    limits.push_back(fmt::format("the time slices from {:.2f} to {:.2f} s",
                                 seconds(excerpt.begin_ns), seconds(excerpt.end_ns)));
  }
  if (selection.timed() && !analysis.profile.traces.empty()) {
    limits.push_back(
        fmt::format("the operations that begin from {:g} s{}", selection.from_s.value_or(0),
                    selection.to_s ? fmt::format(" to {:g} s", *selection.to_s) : " on"));
  }
  if (limits.empty()) return;
  std::string text = fmt::format("Counts and shares are limited to {}.", fmt::join(limits, "; "));
  if (analysis.kernels.empty()) text += " No sample is left.";
  if (excerpt.assumed) {
    text += " Where that time has no counts by instruction, a kernel has the whole run's pattern.";
  }
  analysis.health.notices.push_back({Notice::Level::kInfo, std::move(text)});
}

void note_few_windows(Analysis& analysis) {
  const auto doubtful = [&](const KernelRow& row) {
    return row.evidence.extrapolation * share(row.cost.counts, analysis.total.counts) > kNotedError;
  };
  const auto first = std::ranges::find_if(analysis.kernels, doubtful);
  if (first == analysis.kernels.end()) return;
  const auto others = std::count_if(first + 1, analysis.kernels.end(), doubtful);
  analysis.health.notices.push_back(
      {Notice::Level::kInfo,
       fmt::format("Too few windows fix the total of {}{}. A longer run or a higher "
                   "--overhead-budget gives more; --period auto measures every launch.",
                   analysis.profile.code.functions[first->kernel].short_name,
                   others > 0 ? fmt::format(" and {} more", others) : "")});
}

}  // namespace

Analysis analyze(const Profile& profile, const Selection& selection) {
  Analysis analysis{profile, selection, assess(profile), smallest_period(profile)};
  const Excerpt excerpt = selection.timed() ? select_time(profile, selection) : Excerpt{};
  add_rows(analysis, selection.timed() ? excerpt.samples : profile.samples);
  note_selection(analysis, excerpt);
  analysis.ranks.resize(profile.code.functions.size(), kNone);
  for (Index position = 0; const KernelRow& row : analysis.kernels) {
    analysis.ranks[row.kernel] = position++;
    const double size = share(row.cost.counts, analysis.total.counts);
    analysis.total_noise =
        std::hypot(analysis.total_noise, size * relative_noise(row, row.cost.counts));
  }
  note_few_windows(analysis);
  analysis.trace = summarize_traces(profile, selection);
  relate_to_trace(analysis);
  return analysis;
}

Rows<KernelRow> uneven_kernels(const Analysis& analysis, size_t most) {
  // Each worker has its part of the kernel's evidence.
  const double dilution = std::sqrt(analysis.workers.size());
  Rows<KernelRow> rows;
  for (const KernelRow& row : analysis.kernels) {
    const double noise = dilution * relative_noise(row, row.cost.counts);
    if (row.balance.most_over_mean() > 1 + std::max(kNotedImbalance, noise)) rows.emplace_back(row);
  }
  std::ranges::stable_sort(
      rows, {}, [](const KernelRow& row) { return row.balance.mean_ns - row.balance.most_ns; });
  if (rows.size() > most) rows.erase(rows.begin() + static_cast<ptrdiff_t>(most), rows.end());
  return rows;
}

}  // namespace pcsample
