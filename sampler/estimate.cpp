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
  for (const Sample& sample : std::exchange(retraction_, {})) {
    out.samples.push_back(sample);
    out.observed += sample.counts.weighted;
  }
  const uint64_t gap = std::exchange(skipped_, 0) + std::exchange(doubted_, 0);
  const double earlier = windows_++ > 1 ? static_cast<double>(gap) / 2 : 0;
  credit(earlier, out);
  credited_ = 0;
  latest_ = std::move(samples);
  observed_ = launches;
  credit(static_cast<double>(gap) - earlier, out);
  credited_ = 0;
  scatter_.observe(latest_, launches, gap);
  settle(out);
}

void Estimate::doubt(std::span<const Sample> samples, double share, uint64_t launches) {
  doubted_ += launches;
  append_scaled(samples, -share, retraction_);
}

void Estimate::settle(Correction& out) {
  credit(static_cast<double>(skipped_), out);
  scatter_.report(skipped_, out.spreads);
}

void Estimate::close(Correction& out) {
  if (observed_ == 0) return;
  settle(out);
  scatter_.leave(skipped_);
  skipped_ = doubted_ = windows_ = 0;
  credited_ = 0;
  retraction_.clear();
}

// Makes the profile hold `launches` skipped launches in the image of the latest window.
void Estimate::credit(double launches, Correction& out) {
  if (observed_ == 0 || launches == credited_) return;
  const double change = launches - std::exchange(credited_, launches);
  append_scaled(latest_, change / static_cast<double>(observed_), out.samples);
}

}  // namespace pcsample
