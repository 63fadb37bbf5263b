// Weights: what the launches of one kernel or graph that no window held are taken to have done.
#pragma once

#include <cstdint>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// A window stands for the launches skipped since the window before it. Their number was settled
// before its launch was seen, so a large launch is no likelier to get a large weight. Launches
// after the latest window are put down to that one, until the next takes them over.
//
// The methods append to `out` samples with no raw count, to be added to the profile. Launches
// inside windows are there already.
class Estimate {
 public:
  void skip(uint64_t launches) { skipped_ += launches; }

  // `samples` came from a window that held `launches` whole launches.
  void observe(std::vector<Sample> samples, uint64_t launches, std::vector<Sample>& out);

  // Brings the profile up to date with the launches skipped so far.
  void settle(std::vector<Sample>& out);

  // Settles for good: later windows may be of other code.
  void close(std::vector<Sample>& out);

  // Launches that no window stands for.
  uint64_t unrepresented() const { return observed_ == 0 ? skipped_ : 0; }

 private:
  void credit(uint64_t launches, std::vector<Sample>& out);

  std::vector<Sample> latest_;
  uint64_t observed_ = 0;  // launches behind `latest_`
  uint64_t skipped_ = 0;   // since then
  uint64_t credited_ = 0;  // those of them that the profile has
};

}  // namespace pcsample
