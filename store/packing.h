// The bulky parts of a profile, which stay packed until something needs them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/profile.h"

namespace pcsample {

inline constexpr uint64_t kMaxCubinBytes = uint64_t{1} << 30;

StoredCubin pack_cubin(uint64_t hash, std::string_view image);
// Throws an Error if the cubin is damaged, or over the limit.
std::string unpack_cubin(const StoredCubin& cubin);

// The raw counts of one function's samples, which are in order of offset.
std::string pack_slice(std::span<const Sample> samples);
// The samples have no weighted counts. Throws an Error unless they add up to the slice's, and
// their reasons are among the first `stall_count`.
std::vector<Sample> unpack_slice(const Slice& slice, size_t stall_count);

}  // namespace pcsample
