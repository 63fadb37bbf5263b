#include "analysis/cost.h"

#include <algorithm>
#include <tuple>

namespace pcsample {

void Cost::add(Index stall, const Counts& more) {
  counts += more;
  // A GPU has a few dozen reasons at most, so a scan beats a map.
  const auto known = std::ranges::find(stalls, stall, &StallCost::stall);
  if (known == stalls.end()) {
    stalls.push_back({stall, more});
  } else {
    known->counts += more;
  }
}

void Cost::add(const Cost& more) {
  for (const StallCost& part : more.stalls) add(part.stall, part.counts);
}

void Cost::rank_stalls() {
  std::ranges::sort(stalls, {}, [](const StallCost& part) {
    return std::tuple(-part.counts.weighted, part.stall);
  });
}

double share(const Counts& part, const Counts& whole) {
  return whole.weighted > 0 ? part.weighted / whole.weighted : 0;
}

}  // namespace pcsample
