#include "analysis/workers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace pcsample {

Workers::Workers(const Profile& profile) : of_context(profile.contexts.size(), kNone) {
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
        workers.try_emplace({rank.has_value(), rank ? rank->number : process}, rows.size());
    if (added) rows.push_back({process});
    of_context[context] = entry->second;
  }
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
