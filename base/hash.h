// The content hash that identifies a cubin and checks a part's records.
#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace pcsample {

inline uint64_t content_hash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace pcsample
