// How much a kernel's schedulers issue, from what each sample says of its warp and its scheduler.
#pragma once

#include <span>
#include <string>

#include "store/profile.h"

namespace pcsample {

inline constexpr double kSchedulersPerSm = 4;

// Schedulers that have no warp are not sampled.
struct Issuing {
  double utilization = 0;  // the share of the others' cycles that issued, 0 to 1
  double warp_instructions = 0;
  double warps_per_scheduler = 0;  // the mean, while it issues; 0 if no warp was seen to

  // With a warp to each, an SM may have used fewer than the four that `warp_instructions` counts.
  bool may_overcount() const;
};

// Sums the samples of one kernel, all at one period.
class IssueCounter {
 public:
  explicit IssueCounter(std::span<const std::string> stalls);

  void add(Index stall, const Counts& counts);
  const Counts& whole() const { return whole_; }
  Issuing result(uint32_t period) const;

 private:
  Index selected_stall_;
  Index passed_over_stall_;
  Index dispatch_stall_;
  Counts whole_;
  double selected_ = 0;
  double passed_over_ = 0;
  double held_ = 0;  // at dispatch, in a cycle that is marked as issuing
};

}  // namespace pcsample
