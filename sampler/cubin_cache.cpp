#include "sampler/cubin_cache.h"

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
  if (entry.bytes.empty()) entry.bytes = image;
  ++entry.loads;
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
  return std::move(entry.mapped().bytes);
}

void CubinCache::expire(int64_t now_ns) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [now_ns](const auto& item) {
    return item.second.loads <= 0 && now_ns - item.second.unloaded_ns > kKeptAfterUnloadNs;
  });
}

}  // namespace pcsample
