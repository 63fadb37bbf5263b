// Sample counts, summed by where they fell.
#pragma once

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "store/profile.h"

namespace pcsample {

class Tally {
 public:
  void add(const Sample& sample) {
    counts_[{sample.function, sample.offset, sample.stall, sample.context}] += sample.counts;
  }

  // In order of function, offset, stall and context.
  std::vector<Sample> samples() const {
    std::vector<std::pair<Key, Counts>> sorted(counts_.begin(), counts_.end());
    std::sort(sorted.begin(), sorted.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<Sample> result;
    result.reserve(sorted.size());
    for (const auto& [key, counts] : sorted) {
      const auto [function, offset, stall, context] = key;
      result.push_back({context, function, offset, stall, counts});
    }
    return result;
  }

 private:
  using Key = std::tuple<Index, uint32_t, Index, Index>;
  struct Hash {
    size_t operator()(const Key& key) const noexcept {
      const auto [function, offset, stall, context] = key;
      return (size_t{function} << 38) ^ (size_t{offset} << 2) ^ stall ^ (size_t{context} << 58);
    }
  };

  std::unordered_map<Key, Counts, Hash> counts_;
};

}  // namespace pcsample
