#include "analysis/issuing.h"

#include <cmath>

#include "analysis/cost.h"
#include "analysis/stalls.h"

namespace pcsample {
namespace {

// A fifth warp on an SM makes the mean 1.14 or more.
constexpr double kMostWarpsWhenAlone = 1.1;

double issuing_in(const Counts& counts) { return counts.weighted - counts.weighted_not_issued; }

}  // namespace

bool Issuing::may_overcount() const {
  return warps_per_scheduler > 0 && warps_per_scheduler < kMostWarpsWhenAlone;
}

IssueCounter::IssueCounter(std::span<const std::string> stalls)
    : selected_stall_(find_stall(stalls, "selected")),
      passed_over_stall_(find_stall(stalls, "not_selected")),
      dispatch_stall_(find_stall(stalls, "dispatch_stall")) {}

void IssueCounter::add(Index stall, const Counts& counts) {
  whole_ += counts;
  if (stall == selected_stall_) selected_ += counts.weighted;
  if (stall == passed_over_stall_) passed_over_ += counts.weighted;
  if (stall == dispatch_stall_) held_ += issuing_in(counts);
}

// A cycle that is lost at dispatch is marked as issuing too, and its ready warps show that stall.
// So the ready warps tell what share of the marked cycles issued. The `samples` view does the same.
Issuing IssueCounter::result(uint32_t period) const {
  double issued = issuing_in(whole_);
  if (const double served = selected_ + passed_over_; served > 0)
    issued *= served / (served + held_);
  return {.utilization = share({.weighted = issued}, whole_),
          .warp_instructions = issued * std::exp2(period) * kSchedulersPerSm,
          .warps_per_scheduler = selected_ > 0 ? issued / selected_ : 0};
}

}  // namespace pcsample
