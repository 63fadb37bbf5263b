#include "sampler/helper.h"

#include <pthread.h>

#include <csignal>

#include "base/error.h"
#include "sampler/own_code.h"
#include "sampler/plan.h"
#include "sampler/usage.h"

namespace pcsample {
namespace {

// With windows it is short, so that one is closed soon after its launch ends, and drained before
// the decoder finds an overflow.
constexpr int64_t kContinuousTickNs = 30 * kMillisecond;
constexpr int64_t kWindowsTickNs = 3 * kMillisecond;

}  // namespace

void Helper::start(Tick tick) {
  tick_ = std::move(tick);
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

void Helper::run() try {
  const OwnCode own;
  const int64_t born_ns = RunClock::now();
  int64_t flush_at_ns = born_ns;
  for (Outcome outcome; outcome.going;) {
    sleep_ns(windows_ ? kWindowsTickNs : kContinuousTickNs);
    const int64_t now_ns = RunClock::now();
    const bool writing = now_ns >= flush_at_ns;
    outcome = tick_(writing);
    if (!writing && outcome.going) continue;
    recorder_.flush(Recorder::Flush::kInterim);
    flush_at_ns = now_ns + flush_gap_ns(now_ns - born_ns, outcome.fetch_ns);
  }
} catch (const std::exception&) {
  // The part cannot be written, so it ends here, and the launcher marks the profile partial.
}

}  // namespace pcsample
