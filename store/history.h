// One process's samples over time, in stretches that merge so that their number stays bounded.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// The first of the two neighbours, among `count` stretches, that are best merged. `span` gives the
// begin and end of a stretch together with its successor.
size_t cheapest_pair(size_t count, const std::function<std::pair<int64_t, int64_t>(size_t)>& span);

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
