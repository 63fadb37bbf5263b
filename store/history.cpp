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

// Early stretches stay shorter, because that is where a warm-up is cut off.
size_t cheapest_pair(size_t count, const std::function<std::pair<int64_t, int64_t>(size_t)>& span) {
  const auto root = [](int64_t time_ns) { return std::sqrt(std::max<int64_t>(time_ns, 0)); };
  std::vector<double> costs;
  for (size_t i = 0; i + 1 < count; ++i) {
    const auto [begin_ns, end_ns] = span(i);
    costs.push_back(root(end_ns) - root(begin_ns));
  }
  return std::ranges::min_element(costs) - costs.begin();
}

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

void History::merge_cheapest_pair() {
  const auto span = [this](size_t i) {
    return std::pair(stretches_[i].front().begin_ns, stretches_[i + 1].front().end_ns);
  };
  const size_t first = cheapest_pair(stretches_.size(), span);
  const auto [begin_ns, end_ns] = span(first);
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
