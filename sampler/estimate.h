// Weights: what the launches of one kernel or graph that no window held are taken to have done.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// What to add to the profile. The samples have weighted counts only, which may be negative.
struct Correction {
  std::vector<Sample> samples;
  double observed = 0;  // as in Totals
};

// A window stands for the launches skipped since the window before it. Their number was settled
// before its launch was seen, so a large launch is no likelier to get a large weight. Launches
// after the latest window are put down to that one, until the next takes them over.
//
// What windows held is in the profile already, with a weight of one.
class Estimate {
 public:
  void skip() { ++skipped_; }
  uint64_t skipped() const { return skipped_; }

  // `samples` came from a window that held `launches` whole launches.
  void observe(std::vector<Sample> samples, uint64_t launches, Correction& out);

  // A window held `launches` launches, which made `share` of `samples`, but it is no measure of
  // them. It stands for itself alone, and only until a sound window takes its place.
  void doubt(std::span<const Sample> samples, double share, uint64_t launches);

  // Brings the profile up to date with the launches skipped so far.
  void settle(Correction& out);

  // Settles for good: later windows may be of other code.
  void close(Correction& out);

  // Launches that no sound window stands for.
  uint64_t unrepresented() const { return observed_ == 0 ? skipped_ + doubted_ : 0; }

 private:
  void credit(uint64_t launches, Correction& out);

  std::vector<Sample> latest_;
  uint64_t observed_ = 0;  // launches behind `latest_`
  uint64_t skipped_ = 0;   // since then
  uint64_t credited_ = 0;  // those of them that the profile has
  uint64_t doubted_ = 0;
  std::vector<Sample> retraction_;  // takes the doubted launches out of the profile
};

}  // namespace pcsample
