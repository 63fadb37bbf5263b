#include "sampler/launch_meter.h"

#include <algorithm>
#include <cmath>

namespace pcsample {
namespace {

// Calibrated on an H100; docs/overhead.md has the method.
constexpr double kLaunchNs = 500;
constexpr double kWatchedCallNs = 300;
// CUPTI makes threads take turns that could have launched side by side. At worst that triples
// their time.
constexpr double kContendedLaunchNs = 5500;
constexpr double kMostContendedShare = 2.0 / 3;
// The first launch is a turn, and one more is only a handover.
constexpr int64_t kContendedTurns = 3;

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
  const double cost_ns =
      turns_ >= kContendedTurns
          ? std::min(launches * kContendedLaunchNs, kMostContendedShare * spell)
          : launches * kLaunchNs + static_cast<double>(watched_calls_) * kWatchedCallNs;
  const double scale = static_cast<double>(whole_ns) / spell;
  return {std::llround(scale * launches), std::llround(scale * cost_ns)};
}

}  // namespace pcsample
