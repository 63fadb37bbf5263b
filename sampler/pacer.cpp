#include "sampler/pacer.h"

#include <algorithm>

#include "sampler/clock.h"

namespace pcsample {
namespace {

// How far past the budget the windows go that are not yet paid for: each kernel's second, since a
// first launch is often unlike the rest, and each graph's first.
constexpr double kOverdraftNs = 1.0 * kSecond;
constexpr uint64_t kSecondWindowWithin = 8;

// Waits in vain may add up to this, plus the budget's share of the run. Each may take half of what
// is left.
constexpr double kWaitAllowanceNs = 2.0 * kSecond;
constexpr int64_t kLeastPatienceNs = kMillisecond;
constexpr int64_t kMostPatienceNs = 30 * kSecond;

}  // namespace

bool Pacer::launch(Account& account, int64_t now_ns) {
  busy_until_ns_ = std::max(busy_until_ns_, now_ns) + account.duration_ns;
  const int64_t run_ns = busy_until_ns_ - spent_ns_;
  const double earned_ns = budget_ * static_cast<double>(run_ns - paid_up_to_ns_);
  paid_up_to_ns_ = run_ns;
  // Savings are capped, or a long set-up would buy a burst of windows on the first launches.
  const auto cost_ns = static_cast<double>(account.cost_ns);
  account.credit_ns = std::min(account.credit_ns + earned_ns, 2 * cost_ns);
  ++account.launches;

  const bool may_borrow =
      static_cast<double>(spent_ns_) <= budget_ * static_cast<double>(run_ns) + kOverdraftNs;
  if (account.windows == 0) return account.guaranteed || may_borrow;
  if (!account.countdown) {
    if (account.windows == 1 && may_borrow) {
      account.countdown = draw(kSecondWindowWithin - 1);
    } else if (account.credit_ns >= cost_ns) {
      account.countdown = draw(account.launches);
    } else {
      return false;
    }
  }
  if (*account.countdown == 0) return true;
  --*account.countdown;
  return false;
}

void Pacer::sampled(Account& account, int64_t cost_ns, int64_t duration_ns) {
  ++account.windows;
  account.launches = 0;
  account.countdown.reset();
  account.cost_ns = cost_ns;
  account.credit_ns -= static_cast<double>(cost_ns);
  account.duration_ns = duration_ns;
}

std::optional<int64_t> Pacer::patience(int64_t now_ns) const {
  const double left_ns =
      kWaitAllowanceNs + budget_ * static_cast<double>(now_ns) - static_cast<double>(wasted_ns_);
  if (left_ns < kLeastPatienceNs) return std::nullopt;
  const int64_t queued_ns = std::max<int64_t>(0, busy_until_ns_ - now_ns);
  return std::clamp(static_cast<int64_t>(left_ns / 2) + 2 * queued_ns, kLeastPatienceNs,
                    kMostPatienceNs);
}

void Pacer::spent(int64_t duration_ns, int64_t now_ns) {
  spent_ns_ += duration_ns;
  busy_until_ns_ = now_ns;
}

uint64_t Pacer::draw(uint64_t most) {
  return std::uniform_int_distribution<uint64_t>(0, most)(random_);
}

}  // namespace pcsample
