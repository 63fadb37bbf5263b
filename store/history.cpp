#include "store/history.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "store/packing.h"

namespace pcsample {
namespace {

auto place(const Sample& sample) { return std::tie(sample.offset, sample.stall); }

void absorb(Slice& slice, const Slice& later) {
  std::vector<Sample> both;
  std::ranges::merge(unpack_slice(slice, kNone), unpack_slice(later, kNone),
                     std::back_inserter(both), {}, place, place);
  std::vector<Sample> sums;
  for (const Sample& sample : both) {
    if (sums.empty() || place(sums.back()) != place(sample)) {
      sums.push_back(sample);
    } else {
      sums.back().counts += sample.counts;
    }
  }
  slice.packed = pack_slice(sums);
  slice.raw += later.raw;
  slice.weighted += later.weighted;
}

}  // namespace

void History::add(int64_t begin_ns, int64_t end_ns, std::span<const Sample> samples) {
  if (samples.empty()) return;
  std::map<std::pair<Index, Index>, std::vector<Sample>> groups;
  for (const Sample& sample : samples) groups[{sample.context, sample.function}].push_back(sample);
  Stretch& stretch = stretches_.emplace_back();
  for (const auto& [key, group] : groups) {
    Counts sum;
    for (const Sample& sample : group) sum += sample.counts;
    stretch.push_back(
        {key.first, key.second, begin_ns, end_ns, sum.raw, sum.weighted, pack_slice(group)});
  }
  if (stretches_.size() > kMostStretches) merge_cheapest_pair();
}

// Early stretches stay shorter, because that is where a warm-up is cut off.
void History::merge_cheapest_pair() {
  const auto cost = [this](size_t first) {
    const auto begin_ns = static_cast<double>(stretches_[first].front().begin_ns);
    const auto end_ns = static_cast<double>(stretches_[first + 1].front().end_ns);
    return std::sqrt(std::max(end_ns, 0.0)) - std::sqrt(std::max(begin_ns, 0.0));
  };
  size_t first = 0;
  for (size_t i = 1; i + 1 < stretches_.size(); ++i) {
    if (cost(i) < cost(first)) first = i;
  }

  const int64_t begin_ns = stretches_[first].front().begin_ns;
  const int64_t end_ns = stretches_[first + 1].front().end_ns;
  std::map<std::pair<Index, Index>, Slice> merged;
  for (const Stretch& stretch : std::span(stretches_).subspan(first, 2)) {
    for (const Slice& slice : stretch) {
      const auto [entry, added] = merged.try_emplace({slice.context, slice.function}, slice);
      if (!added) absorb(entry->second, slice);
    }
  }
  stretches_.erase(stretches_.begin() + static_cast<ptrdiff_t>(first));
  stretches_[first].clear();
  for (auto& [key, slice] : merged) {
    slice.begin_ns = begin_ns;
    slice.end_ns = end_ns;
    stretches_[first].push_back(std::move(slice));
  }
}

std::vector<Slice> History::slices() const {
  std::vector<Slice> all;
  for (const Stretch& stretch : stretches_) all.insert(all.end(), stretch.begin(), stretch.end());
  return all;
}

}  // namespace pcsample
