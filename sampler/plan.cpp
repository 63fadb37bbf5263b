#include "sampler/plan.h"

#include <algorithm>
#include <cmath>

#include "sampler/clock.h"

namespace pcsample {
namespace {

// On one thread, CUPTI decodes from 25 million samples a second down to 11 million, when they are
// spread over many instructions. The first rate is what it keeps up with; the second takes about a
// fifth of a core at most.
constexpr double kSustainableRate = 9e6;
constexpr double kDefaultRate = 2.5e6;
// Under PyTorch it decodes only about 2 million.
constexpr double kFrameworkRate = kDefaultRate / 4;

// A few launches need a fine period. This is the coarsest that has shown no bias.
constexpr uint32_t kPeriodByLaunch = 11;

// The buffer is host memory. At the default rate the small one lasts through a second's stall.
constexpr uint64_t kSmallBufferBytes = 32 << 20;
constexpr uint64_t kLargeBufferBytes = 64 << 20;
// The large one was seen to hold 6 million samples; half is a margin for launches that vary.
constexpr double kSamplesPerBuffer = 3e6;

// A young process writes sooner, so that one which dies early still leaves most of its samples,
// unless fetching them would then hold up its launches for over a hundredth of the time.
constexpr int64_t kLeastFlushGapNs = 100 * kMillisecond;
constexpr int64_t kMostFlushGapNs = 950 * kMillisecond;
constexpr int64_t kFlushesPerAge = 4;
constexpr int64_t kGapPerFetch = 100;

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

void plan_sampling(Setup& setup, const Needs& needs) {
  const double default_rate = needs.framework ? kFrameworkRate : kDefaultRate;
  setup.period =
      needs.period.value_or(needs.by_launch ? kPeriodByLaunch : finest_period(setup, default_rate));
  const double rate = full_rate(setup, setup.period);
  setup.mode = rate <= kSustainableRate && !needs.by_launch ? Mode::kContinuous : Mode::kWindows;
  setup.buffer_bytes = rate <= kDefaultRate ? kSmallBufferBytes : kLargeBufferBytes;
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

int64_t flush_gap_ns(int64_t age_ns, int64_t fetch_ns) {
  return std::clamp(std::max(age_ns / kFlushesPerAge, fetch_ns * kGapPerFetch), kLeastFlushGapNs,
                    kMostFlushGapNs);
}

}  // namespace pcsample
