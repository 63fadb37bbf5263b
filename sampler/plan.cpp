#include "sampler/plan.h"

#include <algorithm>
#include <cmath>

namespace pcsample {
namespace {

// CUPTI decodes about 25 million samples a second on one thread. The first rate leaves it time to
// catch up after a stall; the second keeps it near a quarter of a core.
constexpr double kSustainableRate = 17e6;
constexpr double kDefaultRate = 5e6;

constexpr uint64_t kBufferBytes = 64'000'000 & ~uint64_t{0xfffff};
// The buffer was seen to hold 6 million samples; half is a margin for launches that vary.
constexpr double kSamplesPerBuffer = 3e6;

// Samples a second with every SM busy.
double full_rate(const Setup& setup, uint32_t period) {
  return std::ldexp(1e3 * setup.clock_khz * setup.sm_count, -static_cast<int>(period));
}

uint32_t finest_period(const Setup& setup, double rate) {
  uint32_t period = kMinPeriod;
  while (period < kMaxPeriod && full_rate(setup, period) > rate) ++period;
  return period;
}

}  // namespace

void plan_sampling(Setup& setup, std::optional<uint32_t> requested_period) {
  setup.period = requested_period.value_or(finest_period(setup, kDefaultRate));
  const bool sustainable = full_rate(setup, setup.period) <= kSustainableRate;
  setup.mode = sustainable ? Mode::kContinuous : Mode::kWindows;
  setup.buffer_bytes = kBufferBytes;
}

uint32_t period_to_fit(const Setup& setup, uint32_t overflowed, int64_t duration_ns) {
  // At the default rate decoding keeps up, so a window of any length fits.
  const double rate = kSamplesPerBuffer * 1e9 / static_cast<double>(duration_ns);
  const uint32_t fitting = finest_period(setup, std::max(rate, kDefaultRate));
  return std::min(kMaxPeriod, std::max(fitting, overflowed + 1));
}

int64_t least_duration_ns(const Setup& setup, double samples) {
  return static_cast<int64_t>(1e9 * samples / full_rate(setup, setup.period));
}

}  // namespace pcsample
