// One process's samples over time, in stretches that merge so that their number stays bounded.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/profile.h"

namespace pcsample {

class History {
 public:
  static constexpr size_t kMostStretches = 64;

  // `samples` arrived in a stretch that follows all earlier ones. They are in Tally's order.
  void add(int64_t begin_ns, int64_t end_ns, std::span<const Sample> samples);

  // In order of time.
  std::vector<Slice> slices() const;

 private:
  // The slices of one span of time; never empty.
  using Stretch = std::vector<Slice>;

  void merge_cheapest_pair();

  std::vector<Stretch> stretches_;
};

}  // namespace pcsample
