#include "sampler/scatter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pcsample {
namespace {

// Windows can agree by chance, and launches that have none on one side can drift by this share.
constexpr double kDrift = 0.1;

}  // namespace

void Scatter::observe(std::span<const Sample> samples, uint64_t launches, uint64_t gap) {
  std::map<Index, double> each;
  for (const Sample& sample : samples) {
    tracks_.try_emplace(sample.function, Track{.reported = {sample.context, sample.function}});
    each[sample.function] += sample.counts.weighted / static_cast<double>(launches);
  }
  for (auto& [function, track] : tracks_) {
    const double before = std::exchange(track.latest, each[function]);
    track.sum += track.latest;
    if (windows_ == 0) continue;
    const double variance = std::pow(track.latest - before, 2) / 2;
    track.squared_steps += variance;
    track.between += variance * std::pow(gap, 2);
  }
  if (windows_++ == 0) return leave(gap);
  squared_gaps_ += std::pow(gap, 2);
}

void Scatter::report(uint64_t tail, std::vector<Spread>& out) {
  const auto outside = static_cast<double>(outside_ + tail);
  const auto windows = static_cast<double>(windows_);
  for (auto& [function, track] : tracks_) {
    Spread now{track.reported.context, function, windows_};
    if (windows_ == 1) {
      now.guessed = outside * track.latest;
    } else {
      const double drift = kDrift * track.sum / windows;
      const double usual = track.squared_steps / (windows - 1);
      // The two windows beside a long gap can agree by chance.
      now.variance = std::max(track.between, squared_gaps_ * usual) +
                     outside * outside * (usual + drift * drift);
    }
    const Spread before = std::exchange(track.reported, now);
    const Spread change{now.context, function, now.windows - before.windows,
                        now.variance - before.variance, now.guessed - before.guessed};
    if (change.windows > 0 || change.variance != 0 || change.guessed != 0) out.push_back(change);
  }
}

}  // namespace pcsample
