#include "analysis/analysis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "analysis/confidence.h"
#include "analysis/rank.h"

namespace pcsample {
namespace {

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

// Sums are made in the order of the code, so that their rounding does not depend on how the samples
// were stored.
std::vector<const Sample*> in_code_order(std::span<const Sample> samples,
                                         const std::vector<bool>& functions) {
  std::vector<const Sample*> ordered;
  ordered.reserve(samples.size());
  for (const Sample& sample : samples) {
    if (functions[sample.function]) ordered.push_back(&sample);
  }
  const auto order = [](const Sample* sample) {
    return std::tie(sample->function, sample->offset, sample->stall, sample->context);
  };
  if (!std::ranges::is_sorted(ordered, {}, order)) std::ranges::sort(ordered, {}, order);
  return ordered;
}

// Adds the rows of one kernel's instructions, and returns the kernel's own, less its cost.
KernelRow add_instructions(Analysis& analysis, std::span<const Sample* const> samples,
                           const std::vector<bool>& stalls, const Evidence& evidence,
                           Workers& workers) {
  KernelRow kernel{.kernel = samples.front()->function, .evidence = evidence};
  std::vector<InstructionRow>& rows = analysis.instructions;
  const double cycles_each = std::exp2(analysis.period);
  Counts whole;
  Counts selected;
  for (const Sample* sample : samples) {
    const Counts counts = scaled_to(analysis.period, analysis.profile, *sample);
    whole += counts;
    if (!stalls[sample->stall]) continue;
    if (rows.empty() || rows.back().kernel != kernel.kernel ||
        rows.back().offset != sample->offset) {
      rows.push_back({kernel.kernel, sample->offset});
    }
    rows.back().cost.add(sample->stall, counts);
    selected += counts;
    const uint32_t clock_khz = analysis.profile.contexts[sample->context].setup.clock_khz;
    const double sm_ns = clock_khz > 0 ? counts.weighted * cycles_each * 1e6 / clock_khz : 0;
    kernel.sm_ns += sm_ns;
    workers.add(sample->context, counts, sm_ns);
  }
  kernel.balance = workers.close_kernel();
  kernel.evidence.ticks = std::max(1.0, evidence.ticks * share(selected, whole));
  const double issuing = whole.weighted - whole.weighted_not_issued;
  kernel.issue_utilization = share({.weighted = issuing}, whole);
  kernel.warp_instructions = issuing * cycles_each * kSchedulersPerSm;
  return kernel;
}

// Adds the rows by kernel, function and line that one kernel's instructions make.
void add_kernel(Analysis& analysis, KernelRow kernel, std::span<const InstructionRow> rows) {
  const Code& code = analysis.profile.code;
  for (const InstructionRow& row : rows) kernel.cost.add(row.cost);
  const Rows<InstructionRow> own(rows.begin(), rows.end());
  std::ranges::move(self_functions(code, own), std::back_inserter(analysis.functions));
  std::ranges::move(self_lines(code, own), std::back_inserter(analysis.lines));
  analysis.total.add(kernel.cost);
  analysis.kernels.push_back(std::move(kernel));
}

void add_rows(Analysis& analysis, std::span<const Sample> samples) {
  const Profile& profile = analysis.profile;
  const std::vector<bool> stalls = select_stalls(profile, analysis.selection);
  const std::vector<const Sample*> ordered =
      in_code_order(samples, select_functions(profile.code, analysis.selection));
  analysis.instructions.reserve(ordered.size());  // at most; untouched memory costs nothing
  const std::vector<Evidence> evidence = weigh_evidence(profile, samples);
  Workers workers(profile);
  for (auto first = ordered.begin(); first != ordered.end();) {
    const auto last =
        std::ranges::upper_bound(first, ordered.end(), (*first)->function, {}, &Sample::function);
    const size_t known = analysis.instructions.size();
    KernelRow kernel =
        add_instructions(analysis, {first, last}, stalls, evidence[(*first)->function], workers);
    if (analysis.instructions.size() > known) {
      add_kernel(analysis, std::move(kernel), std::span(analysis.instructions).subspan(known));
    }
    first = last;
  }
  analysis.workers = workers.rows();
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
                                 static_cast<double>(excerpt.begin_ns) / 1e9,
                                 static_cast<double>(excerpt.end_ns) / 1e9));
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
  analysis.total.rank_stalls();
  rank(analysis.kernels);
  rank(analysis.functions);
  rank(analysis.lines);
  rank(analysis.instructions);
  analysis.ranks.resize(profile.code.functions.size(), kNone);
  for (Index position = 0; const KernelRow& row : analysis.kernels) {
    analysis.ranks[row.kernel] = position++;
    const double size = share(row.cost.counts, analysis.total.counts);
    analysis.total_noise =
        std::hypot(analysis.total_noise, size * relative_noise(row, row.cost.counts));
  }
  note_few_windows(analysis);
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
