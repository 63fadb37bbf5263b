#include "sampler/helper.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "base/error.h"
#include "sampler/own_code.h"
#include "sampler/usage.h"

namespace pcsample {
namespace {

constexpr int64_t kSpellNs = 500'000;
// Mean times between spells. With windows it is short, so that one is closed soon after its launch
// ends, and drained before the decoder finds an overflow.
constexpr int64_t kContinuousGapNs = 30 * kMillisecond;
constexpr int64_t kWindowsGapNs = 3 * kMillisecond;

// A young process writes sooner, so that one which dies early still leaves most of its samples.
constexpr int64_t kLeastFlushGapNs = 100 * kMillisecond;
constexpr int64_t kMostFlushGapNs = 950 * kMillisecond;
constexpr int64_t kFlushesPerAge = 4;

}  // namespace

void Helper::start(Duties duties) {
  duties_ = std::move(duties);
  // The thread inherits this mask, so the program's signals never land on it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const HelperName name;
  pthread_t thread{};
  const auto body = [](void* self) -> void* {
    static_cast<Helper*>(self)->run();
    return nullptr;
  };
  const int failure = pthread_create(&thread, nullptr, body, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure != 0) throw system_error("cannot start the sampler's thread", failure);
  pthread_detach(thread);
}

// The reading stands for `earlier_ns` too. Time spent waiting for the sampler itself stands for no
// launches, so it is left out.
void Helper::meter_launches(int64_t gap_ns, int64_t earlier_ns) {
  const auto timed_sleep = [](int64_t duration_ns) {
    const int64_t begin_ns = RunClock::now();
    sleep_ns(duration_ns);
    return RunClock::now() - begin_ns;
  };
  const int64_t slept_ns = timed_sleep(gap_ns);
  duties_.watch_launches(true);
  meter_.begin_spell();
  const int64_t spell_ns = timed_sleep(kSpellNs);
  const LaunchMeter::Reading reading = meter_.end_spell(spell_ns, earlier_ns + slept_ns + spell_ns);
  duties_.watch_launches(false);
  recorder_.charge(&Ledger::launches, reading.launches);
  recorder_.charge(&Ledger::launches_ns, reading.cost_ns);
}

void Helper::run() try {
  const OwnCode own;
  // Random gaps cannot fall into step with the program's own rhythm.
  std::minstd_rand random(RunClock::now());
  const int64_t born_ns = RunClock::now();
  int64_t flush_at_ns = born_ns;
  int64_t metered_ns = born_ns;
  for (bool going = true; going;) {
    const int64_t gap_ns = windows_ ? kWindowsGapNs : kContinuousGapNs;
    // The program launches on while this thread collects and writes, but not while it ends a
    // window.
    meter_launches(std::uniform_int_distribution(gap_ns / 2, 3 * gap_ns / 2)(random),
                   windows_ ? 0 : RunClock::now() - metered_ns);
    const int64_t now_ns = metered_ns = RunClock::now();
    const bool writing = now_ns >= flush_at_ns;
    going = duties_.tick(writing);
    if (!writing && going) continue;
    recorder_.flush(Recorder::Flush::kInterim);
    flush_at_ns =
        now_ns + std::clamp((now_ns - born_ns) / kFlushesPerAge, kLeastFlushGapNs, kMostFlushGapNs);
  }
} catch (const std::exception&) {
  // The part cannot be written, so it ends here, and the launcher marks the profile partial.
}

}  // namespace pcsample
