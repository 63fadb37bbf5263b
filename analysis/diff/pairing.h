// Pairs the items of two lists, by keys that are tried from the strictest to the loosest.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/hash.h"
#include "store/code.h"

namespace pcsample {

// Positions in a Both.
enum Side : uint8_t { kBase, kNew };
inline constexpr std::array kSides = {kBase, kNew};
inline Side other(Side side) { return side == kBase ? kNew : kBase; }

template <typename T>
using Both = std::array<T, 2>;

// One key made of several.
template <typename... Parts>
uint64_t key_of(Parts... parts) {
  const std::array<uint64_t, sizeof...(parts)> words{parts...};
  return content_hash({reinterpret_cast<const char*>(words.data()), sizeof words});
}

class Pairing {
 public:
  // What becomes of items that share their key with another on their own side.
  enum class Ties : uint8_t { kPairInOrder, kLeave };
  // None keeps the item out of this round.
  using Key = std::function<std::optional<uint64_t>(Side side, Index item)>;

  Pairing(size_t base_items, size_t new_items);

  // Pairs those that are still single and have equal keys.
  void pair_by(Ties ties, const Key& key);

  // Every item once, with kNone for the partner of one that stayed single.
  std::vector<Both<Index>> pairs() const;

 private:
  Both<std::vector<Index>> partners_;
};

}  // namespace pcsample
