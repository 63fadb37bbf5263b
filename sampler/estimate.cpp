#include "sampler/estimate.h"

#include <utility>

namespace pcsample {

void Estimate::observe(std::vector<Sample> samples, uint64_t launches, std::vector<Sample>& out) {
  credit(0, out);
  latest_ = std::move(samples);
  observed_ = launches;
  close(out);
}

void Estimate::settle(std::vector<Sample>& out) { credit(skipped_, out); }

void Estimate::close(std::vector<Sample>& out) {
  if (observed_ == 0) return;
  settle(out);
  skipped_ = credited_ = 0;
}

// Makes the profile hold `launches` skipped launches in the image of the latest window.
void Estimate::credit(uint64_t launches, std::vector<Sample>& out) {
  if (observed_ == 0 || launches == credited_) return;
  const double factor = (static_cast<double>(launches) - static_cast<double>(credited_)) /
                        static_cast<double>(observed_);
  credited_ = launches;
  for (Sample sample : latest_) {
    sample.counts = {.weighted = sample.counts.weighted * factor,
                     .weighted_not_issued = sample.counts.weighted_not_issued * factor};
    out.push_back(sample);
  }
}

}  // namespace pcsample
