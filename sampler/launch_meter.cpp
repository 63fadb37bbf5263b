#include "sampler/launch_meter.h"

#include <algorithm>
#include <cmath>

namespace pcsample {
namespace {

// Calibrated on the benchmark's workloads; docs/overhead.md has the method.
constexpr double kLaunchNs = 700;
// A framework makes about twenty other calls for each launch, and CUPTI slows each.
constexpr double kFrameworkLaunchNs = 4500;
constexpr double kWatchedCallNs = 500;
constexpr double kTracedLaunchNs = 1000;
// What a launch took by itself on those hosts. One that launches faster has lower costs too.
constexpr double kPlainLaunchNs = 4200;
// CUPTI makes threads take turns that could have launched side by side. At worst that more than
// triples their time, and doubles what else a launch costs.
constexpr double kContendedLaunchNs = 7500;
constexpr double kMostContendedShare = 0.7;
// The first launch is a turn, and one more is only a handover.
constexpr int64_t kContendedTurns = 3;
// Turns are unfair, so one thread may have a whole spell to itself while others wait.
constexpr int kSpellsOfContention = 12;

}  // namespace

void LaunchMeter::count_launch() {
  if (!counting_) return;
  ++launches_;
  if (launcher_.exchange(std::this_thread::get_id()) != std::this_thread::get_id()) ++turns_;
}

void LaunchMeter::count_watched_call() {
  if (counting_) ++watched_calls_;
}

void LaunchMeter::begin_spell() {
  launches_ = watched_calls_ = turns_ = 0;
  launcher_ = std::thread::id();
  counting_ = true;
}

LaunchMeter::Reading LaunchMeter::end_spell(int64_t spell_ns, int64_t whole_ns) {
  counting_ = false;
  const auto spell = static_cast<double>(spell_ns);
  const auto launches = static_cast<double>(launches_);
  contended_spells_ =
      turns_ >= kContendedTurns ? kSpellsOfContention : std::max(0, contended_spells_ - 1);
  // What seeing and tracing the launches adds to sampling them.
  const double extra_ns = static_cast<double>(watched_calls_) * kWatchedCallNs +
                          (tracing_ ? launches * kTracedLaunchNs : 0);
  double cost_ns = extra_ns;
  if (contended_spells_ > 0) {
    cost_ns += std::min(launches * kContendedLaunchNs + extra_ns,
                        kMostContendedShare * std::max(0.0, spell - extra_ns));
  } else {
    cost_ns += launches * (framework_ ? kFrameworkLaunchNs : kLaunchNs);
    cost_ns *= spell / std::max(spell, cost_ns + launches * kPlainLaunchNs);
  }
  const double scale = static_cast<double>(whole_ns) / spell;
  return {std::llround(scale * launches), std::llround(scale * cost_ns)};
}

// The fuller a GPU is beyond a half, the likelier it is that it sets the pace, and hides the cost.
int64_t delay_from_launches(int64_t cost_ns, int64_t span_ns, int64_t busy_ns) {
  const int64_t idle_ns = span_ns - busy_ns;
  if (idle_ns <= 0) return 0;
  const double shown =
      std::min(1.0, 2 * static_cast<double>(idle_ns) / static_cast<double>(span_ns));
  return std::min<int64_t>(std::llround(shown * static_cast<double>(cost_ns)), idle_ns);
}

}  // namespace pcsample
