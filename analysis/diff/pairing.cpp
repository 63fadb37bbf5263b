#include "analysis/diff/pairing.h"

#include <algorithm>
#include <unordered_map>

namespace pcsample {

Pairing::Pairing(size_t base_items, size_t new_items)
    : partners_{std::vector(base_items, kNone), std::vector(new_items, kNone)} {}

void Pairing::pair_by(Ties ties, const Key& key) {
  const auto has_single = [](const auto& partners) { return std::ranges::count(partners, kNone); };
  if (!std::ranges::all_of(partners_, has_single)) return;

  std::unordered_map<uint64_t, Both<std::vector<Index>>> groups;
  for (const Side side : kSides) {
    for (Index item = 0; item < partners_[side].size(); ++item) {
      if (partners_[side][item] != kNone) continue;
      if (const auto own = key(side, item)) groups[*own][side].push_back(item);
    }
  }
  for (const auto& [own, group] : groups) {
    const auto [fewer, more] = std::minmax({group[kBase].size(), group[kNew].size()});
    if (ties == Ties::kLeave && more > 1) continue;
    for (size_t i = 0; i < fewer; ++i) {
      for (const Side side : kSides) partners_[side][group[side][i]] = group[other(side)][i];
    }
  }
}

std::vector<Both<Index>> Pairing::pairs() const {
  std::vector<Both<Index>> pairs;
  for (Index item = 0; item < partners_[kBase].size(); ++item) {
    pairs.push_back({item, partners_[kBase][item]});
  }
  for (Index item = 0; item < partners_[kNew].size(); ++item) {
    if (partners_[kNew][item] == kNone) pairs.push_back({kNone, item});
  }
  return pairs;
}

}  // namespace pcsample
