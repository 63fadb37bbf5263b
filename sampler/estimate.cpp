#include "sampler/estimate.h"

#include <utility>

namespace pcsample {
namespace {

void append_scaled(std::span<const Sample> samples, double factor, std::vector<Sample>& out) {
  for (Sample sample : samples) {
    sample.counts = {.weighted = sample.counts.weighted * factor,
                     .weighted_not_issued = sample.counts.weighted_not_issued * factor};
    out.push_back(sample);
  }
}

}  // namespace

void Estimate::observe(std::vector<Sample> samples, uint64_t launches, Correction& out) {
  credit(0, out);
  skipped_ += std::exchange(doubted_, 0);
  for (const Sample& sample : std::exchange(retraction_, {})) {
    out.samples.push_back(sample);
    out.observed += sample.counts.weighted;
  }
  latest_ = std::move(samples);
  observed_ = launches;
  close(out);
}

void Estimate::doubt(std::span<const Sample> samples, double share, uint64_t launches) {
  doubted_ += launches;
  append_scaled(samples, -share, retraction_);
}

void Estimate::settle(Correction& out) { credit(skipped_, out); }

void Estimate::close(Correction& out) {
  if (observed_ == 0) return;
  settle(out);
  skipped_ = credited_ = doubted_ = 0;
  retraction_.clear();
}

// Makes the profile hold `launches` skipped launches in the image of the latest window.
void Estimate::credit(uint64_t launches, Correction& out) {
  if (observed_ == 0 || launches == credited_) return;
  const double change = static_cast<double>(launches) - static_cast<double>(credited_);
  credited_ = launches;
  append_scaled(latest_, change / static_cast<double>(observed_), out.samples);
}

}  // namespace pcsample
