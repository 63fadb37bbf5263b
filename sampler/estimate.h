// Weights: what the launches of one kernel or graph that no window held are taken to have done.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sampler/scatter.h"
#include "store/profile.h"

namespace pcsample {

// What to add to the profile. The samples have weighted counts only, which may be negative.
struct Correction {
  std::vector<Sample> samples;
  double observed = 0;  // as in Totals
  std::vector<Spread> spreads;
};

// Two windows share the launches skipped between them. Their number was settled before either
// launch was seen, so a large launch is no likelier to get a large weight. The first window takes
// no share, because a first launch is often unlike the rest. Launches after the latest window are
// put down to that one, until the next takes its half.
//
// What windows held is in the profile already, with a weight of one.
class Estimate {
 public:
  void skip() { ++skipped_; }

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
  void credit(double launches, Correction& out);

  std::vector<Sample> latest_;
  uint64_t observed_ = 0;  // launches behind `latest_`
  uint64_t skipped_ = 0;   // since then
  double credited_ = 0;    // those of them that the profile has
  uint64_t windows_ = 0;   // since close()
  uint64_t doubted_ = 0;
  std::vector<Sample> retraction_;  // takes the doubted launches out of the profile
  Scatter scatter_;
};

}  // namespace pcsample
