#include "sampler/launch_meter.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "sampler/launch_cost.h"

namespace pcsample {
namespace {

// Long enough to average over threads' turns, and short enough to tell a burst from a lull.
constexpr int64_t kSpanNs = 25 * kMillisecond;

}  // namespace

bool LaunchMeter::due() const { return RunClock::now() - read_ns_ >= kSpanNs; }

// The ids that were taken between the last probe and this one. No call has the id 0.
int64_t LaunchMeter::probe() {
  int version = 0;
  answer_ = 0;
  driver().version.attempt(&version);
  if (answer_ == 0) return 0;
  const uint32_t taken = answer_ - std::exchange(correlation_, answer_) - 1;
  probed_ += taken;
  return taken;
}

void LaunchMeter::read(const Circumstances& circumstances) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const int64_t now_ns = RunClock::now();
  const Traffic traffic{.span_ns = now_ns - std::exchange(read_ns_, now_ns),
                        .launches = circumstances.counted ? launches_.exchange(0) : probe(),
                        .watched_calls = watched_calls_.exchange(0),
                        .sleeps = usage.ru_nvcsw - std::exchange(sleeps_, usage.ru_nvcsw),
                        .fetch_ns = circumstances.fetch_ns,
                        .traced = circumstances.traced,
                        .framework = framework_};
  recorder_.charge(&Ledger::launches, traffic.launches);
  recorder_.charge(&Ledger::launches_ns, launch_cost_ns(traffic));
}

void LaunchMeter::discount(int64_t calls) {
  calls = std::min(calls, probed_);
  probed_ -= calls;
  recorder_.charge(&Ledger::launches, -calls);
}

}  // namespace pcsample
