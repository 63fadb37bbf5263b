#include "sampler/launch_cost.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sampler/plan.h"

namespace pcsample {
namespace {

// Calibrated on the benchmark's workloads.
constexpr double kLaunchNs = 700;
constexpr double kWatchedCallNs = 500;
constexpr double kTracedLaunchNs = 600;
constexpr double kFrameworkFactor = 4;
// What a launch took by itself on those hosts. One that launches faster has lower costs too.
constexpr double kPlainLaunchNs = 4200;
// CUPTI makes threads take turns that could have launched side by side. At worst that more than
// triples their time, and doubles what else a launch costs.
constexpr double kContendedLaunchNs = 7500;
constexpr double kMostContendedShare = 0.7;
// Such threads sleep on its lock. One that sleeps until each kernel is done launches more slowly.
constexpr int64_t kLaunchesPerContendedSleep = 8;
constexpr int64_t kMostContendedGapNs = 20'000;

bool is_contended(const Traffic& traffic) {
  return traffic.launches * kMostContendedGapNs >= traffic.span_ns &&
         traffic.sleeps * kLaunchesPerContendedSleep >= traffic.launches;
}

double ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

}  // namespace

int64_t launch_cost_ns(const Traffic& traffic) {
  // A fetch holds up the first launch that meets it.
  const double stalled_ns =
      static_cast<double>(traffic.fetch_ns) *
      std::min(1.0, ratio(traffic.fetch_ns * traffic.launches, traffic.span_ns));
  const double span_ns = std::max(1.0, static_cast<double>(traffic.span_ns) - stalled_ns);
  const auto launches = static_cast<double>(traffic.launches);
  // What seeing and tracing the launches adds to sampling them.
  const double extra_ns = static_cast<double>(traffic.watched_calls) * kWatchedCallNs +
                          (traffic.traced ? launches * kTracedLaunchNs : 0);
  double cost_ns = extra_ns;
  if (is_contended(traffic)) {
    cost_ns += std::min(launches * kContendedLaunchNs + extra_ns,
                        kMostContendedShare * std::max(0.0, span_ns - extra_ns));
  } else {
    cost_ns += launches * kLaunchNs;
    if (traffic.framework) cost_ns *= kFrameworkFactor;
    cost_ns *= span_ns / std::max(span_ns, cost_ns + launches * kPlainLaunchNs);
  }
  return std::llround(stalled_ns + cost_ns);
}

// The fuller a GPU is beyond a half, the likelier it is that it sets the pace, and hides the cost.
int64_t LaunchDelay::of(int64_t cost_ns, const Batch& batch) {
  const double idle = sampled_idle_share(batch);
  const auto span_ns = static_cast<double>(batch.written_ns - batch.begun_ns);
  return std::llround(std::min(std::min(1.0, 2 * idle) * static_cast<double>(cost_ns),
                               std::min(idle, traced_idle_share(batch)) * span_ns));
}

// Of all the SMs' time, on the idlest GPU. In windows only the weighted samples show that.
double LaunchDelay::sampled_idle_share(const Batch& batch) {
  std::vector<double> weighted(batch.contexts.size());
  for (const Sample& sample : batch.samples) weighted.at(sample.context) += sample.counts.weighted;
  received_.resize(batch.contexts.size());
  double idle = batch.contexts.empty() ? 1 : 0;
  for (size_t i = 0; i < batch.contexts.size(); ++i) {
    const Context& context = batch.contexts[i];
    const uint64_t more =
        context.totals.received - std::exchange(received_[i], context.totals.received);
    const int64_t busy_ns =
        least_duration_ns(context.setup, std::max(static_cast<double>(more), weighted[i]));
    idle = std::max(idle, 1 - ratio(busy_ns, batch.written_ns - batch.begun_ns));
  }
  return idle;
}

// The share in which the idlest GPU ran nothing at all. It is 1 if that is not known, or is over a
// half: such sparse work might have overlapped but for the sampler, so it bounds nothing.
double LaunchDelay::traced_idle_share(const Batch& batch) {
  if (!batch.trace) return 1;
  std::optional<double> idle;
  const std::vector<DeviceTime> before = std::exchange(traced_, batch.trace->devices);
  for (size_t i = 0; i < traced_.size(); ++i) {
    const DeviceTime earlier = i < before.size() ? before[i] : DeviceTime{};
    const int64_t busy_ns = traced_[i].busy_ns() - earlier.busy_ns();
    const int64_t idle_ns = traced_[i].idle_ns() - earlier.idle_ns();
    if (busy_ns > 0) idle = std::max(idle.value_or(0), ratio(idle_ns, busy_ns + idle_ns));
  }
  return idle && *idle <= 0.5 ? *idle : 1;
}

}  // namespace pcsample
