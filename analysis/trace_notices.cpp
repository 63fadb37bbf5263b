#include "analysis/trace_notices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pcsample {
namespace {

constexpr size_t kLabelsNamed = 3;

std::string describe_labels(const DurationRow& row) {
  std::vector<std::pair<int64_t, std::string_view>> labels;
  for (const auto& [name, durations] : row.by_label) labels.emplace_back(durations.total_ns, name);
  std::ranges::sort(labels, std::greater());
  const auto all_ns = static_cast<double>(std::max<int64_t>(row.durations.total_ns, 1));
  std::vector<std::string> parts;
  for (const auto& [time_ns, name] : labels) {
    if (parts.size() == kLabelsNamed) break;
    parts.push_back(fmt::format("{} {:.0f}%", name.empty() ? "no label" : name,
                                100 * static_cast<double>(time_ns) / all_ns));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), labels.size() > parts.size() ? ", …" : "");
}

// Samples name a kernel and not a launch, so labels cannot split them.
void note_mixed_labels(Analysis& analysis) {
  const Profile& profile = analysis.profile;
  if (profile.run.scope.find("--nvtx-include") != std::string::npos) return;
  const bool windows =
      !profile.contexts.empty() && profile.contexts[0].setup.mode == Mode::kWindows;
  // Windows were opened only for the launches that were chosen.
  const Selection sampled{windows ? profile.run.kernels : std::vector<std::string>(),
                          windows ? profile.run.excluded_kernels : std::vector<std::string>()};
  const TraceSummary whole = summarize_traces(profile, sampled);
  std::map<std::string_view, const DurationRow*> mixed;
  for (const DurationRow& row : whole.durations) {
    if (row.kernel != nullptr && row.by_label.size() > 1) mixed[row.kernel->mangled_name] = &row;
  }
  const DurationRow* hottest = nullptr;
  size_t count = 0;
  for (const KernelRow& kernel : analysis.kernels) {
    const auto found = mixed.find(profile.code.functions[kernel.kernel].mangled_name);
    if (found != mixed.end() && count++ == 0) hottest = found->second;
  }
  if (hottest == nullptr) return;
  analysis.health.notices.push_back(
      {.text = fmt::format(
           "{} ran under several labels (by time: {}), and its samples cannot be split among "
           "them.{} Recording with --nvtx-include LABEL samples one alone.",
           hottest->kernel->short_name, describe_labels(*hottest),
           count > 1 ? fmt::format(" The same goes for {} more.", count - 1) : "")});
}

}  // namespace

std::string describe_unlisted(const TraceSummary& trace) {
  return fmt::format(
      "The last {} operations are only in the trace's totals, and not in its lists, timeline or "
      "time ranges. Recording with --delay lists later ones.",
      trace.unlisted);
}

void relate_to_trace(Analysis& analysis) {
  if (analysis.profile.traces.empty()) return;
  std::map<std::string_view, Durations> by_name;
  for (const DurationRow& row : analysis.trace.durations) {
    if (row.kernel != nullptr) by_name[row.kernel->short_name] = row.durations;
  }
  for (KernelRow& row : analysis.kernels) {
    const auto found = by_name.find(analysis.profile.code.functions[row.kernel].short_name);
    if (found != by_name.end()) row.traced = found->second;
  }

  note_mixed_labels(analysis);
  std::vector<Notice>& notices = analysis.health.notices;
  if (analysis.trace.unlisted > 0) notices.push_back({.text = describe_unlisted(analysis.trace)});
  double late_ns = 0;
  for (const DeviceRow& row : analysis.trace.devices)
    late_ns += static_cast<double>(row.time.late_ns);
  if (late_ns > 0) {
    notices.push_back(
        {.text =
             fmt::format("Up to {:.3f} s of work counts as idle time, or lacks from the overlaps, "
                         "because CUPTI told of it long after later work.",
                         late_ns / 1e9)});
  }
}

}  // namespace pcsample
