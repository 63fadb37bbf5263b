#include "analysis/workers.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace pcsample {

Workers::Workers(const Profile& profile) : of_context_(profile.contexts.size(), kNone) {
  std::vector<bool> failed(profile.contexts.size());
  for (const Incident& incident : profile.incidents) {
    if (incident.kind != IncidentKind::kCannotSample || incident.context == kNone) continue;
    failed[incident.context] = profile.contexts[incident.context].totals.received == 0;
  }
  std::map<std::pair<bool, uint32_t>, Index> workers;  // by rank, or else by process
  for (Index context = 0; context < profile.contexts.size(); ++context) {
    if (failed[context]) continue;
    const Index process = profile.contexts[context].process;
    const std::optional<Rank>& rank = profile.processes[process].rank;
    const auto [entry, added] =
        workers.try_emplace({rank.has_value(), rank ? rank->number : process}, totals_.size());
    if (added) totals_.push_back({process});
    of_context_[context] = entry->second;
  }
  kernel_ = totals_;
}

void Workers::add(Index context, const Counts& counts, double sm_ns) {
  if (of_context_[context] == kNone) return;
  WorkerRow& row = kernel_[of_context_[context]];
  row.counts += counts;
  row.sm_ns += sm_ns;
}

Balance Workers::close_kernel() {
  const Balance balance = balance_of(kernel_);
  for (size_t i = 0; i < kernel_.size(); ++i) {
    totals_[i].counts += std::exchange(kernel_[i].counts, {});
    totals_[i].sm_ns += std::exchange(kernel_[i].sm_ns, 0);
  }
  return balance;
}

std::vector<WorkerRow> Workers::rows() const {
  std::vector<WorkerRow> rows = totals_;
  std::ranges::stable_sort(rows, std::greater(), &WorkerRow::sm_ns);
  return rows;
}

Balance balance_of(std::span<const WorkerRow> rows) {
  if (rows.empty()) return {};
  double sum_ns = 0;
  for (const WorkerRow& row : rows) sum_ns += row.sm_ns;
  const WorkerRow& busiest = *std::ranges::max_element(rows, {}, &WorkerRow::sm_ns);
  return {std::ranges::min(rows, {}, &WorkerRow::sm_ns).sm_ns,
          sum_ns / static_cast<double>(rows.size()), busiest.sm_ns, busiest.process};
}

std::string worker_name(const Process& process) {
  if (process.rank) return fmt::format("rank {}", process.rank->number);
  return fmt::format("process {} on {}", process.pid, process.host);
}

}  // namespace pcsample
