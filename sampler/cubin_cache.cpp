#include "sampler/cubin_cache.h"

#include <algorithm>

#include "base/hash.h"
#include "sampler/clock.h"

namespace pcsample {
namespace {

constexpr int64_t kKeptAfterUnloadNs = 10 * kSecond;

}  // namespace

void CubinCache::load(std::string_view image) {
  const uint64_t hash = content_hash(image);
  const std::scoped_lock lock(mutex_);
  if (taken_.contains(hash)) return;
  Entry& entry = entries_[hash];
  ++entry.loads;
  if (!entry.bytes.empty()) return;
  entry.bytes = image;
  bytes_ += std::ssize(image);
  peak_bytes_ = std::max(peak_bytes_, bytes_);
}

void CubinCache::unload(std::string_view image, int64_t now_ns) {
  const uint64_t hash = content_hash(image);
  const std::scoped_lock lock(mutex_);
  if (const auto entry = entries_.find(hash); entry != entries_.end()) {
    --entry->second.loads;
    entry->second.unloaded_ns = now_ns;
  }
}

std::optional<std::string> CubinCache::take(uint64_t hash) {
  const std::scoped_lock lock(mutex_);
  auto entry = entries_.extract(hash);
  if (entry.empty()) return std::nullopt;
  taken_.insert(hash);
  bytes_ -= std::ssize(entry.mapped().bytes);
  return std::move(entry.mapped().bytes);
}

void CubinCache::expire(int64_t now_ns) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const auto& item) {
    const Entry& entry = item.second;
    const bool expired = entry.loads <= 0 && now_ns - entry.unloaded_ns > kKeptAfterUnloadNs;
    if (expired) bytes_ -= std::ssize(entry.bytes);
    return expired;
  });
}

int64_t CubinCache::peak_bytes() {
  const std::scoped_lock lock(mutex_);
  return peak_bytes_;
}

}  // namespace pcsample
