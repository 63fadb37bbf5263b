#include "analysis/overhead.h"

#include <algorithm>

namespace pcsample {
namespace {

constexpr double kHighPercent = 5;

int64_t delay_ns(const Ledger& ledger) {
  int64_t sum_ns = 0;
  for (const LedgerEntry& entry : kLedgerEntries) {
    if (entry.unit == LedgerEntry::Unit::kDelay) sum_ns += ledger.*entry.amount;
  }
  return sum_ns;
}

std::string advise(const Ledger& ledger, bool windows, bool traced) {
  const int64_t fixed_ns = delay_ns(ledger) - ledger.launches_ns - ledger.windows_ns;
  if (fixed_ns >= std::max(ledger.launches_ns, ledger.windows_ns)) {
    return "The largest part is paid once for each context, outside your kernels. No option "
           "lowers it, but it does not grow with the run.";
  }
  if (ledger.windows_ns > ledger.launches_ns) {
    return "The largest part is windows, of which each kernel gets at least one. Name fewer "
           "with --kernels, raise --period, or lower --overhead-budget.";
  }
  if (windows) {
    return "The largest part is launches, each of which a fine period has to see. --period auto "
           "lowers it.";
  }
  if (traced) return "The largest part is launches, about half of whose cost is the trace's.";
  return "The largest part is CUPTI's cost for each launch. No option lowers it; fewer launches "
         "do, as with CUDA graphs.";
}

}  // namespace

Overhead overhead_of(const Profile& profile) {
  Overhead overhead;
  for (const Process& process : profile.processes) {
    const int64_t added_ns = delay_ns(process.ledger);
    if (added_ns >= overhead.added_ns) overhead = {.ledger = process.ledger, .added_ns = added_ns};
  }
  if (const int64_t plain_ns = profile.run.wall_ns - overhead.added_ns; plain_ns > 0) {
    overhead.percent = 100 * static_cast<double>(overhead.added_ns) / static_cast<double>(plain_ns);
  }
  if (overhead.percent > kHighPercent) {
    const bool windows =
        std::any_of(profile.contexts.begin(), profile.contexts.end(),
                    [](const Context& context) { return context.setup.mode == Mode::kWindows; });
    overhead.advice = advise(overhead.ledger, windows, !profile.traces.empty());
  }
  return overhead;
}

}  // namespace pcsample
