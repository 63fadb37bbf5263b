// Reads the text that nvdisasm prints.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pcsample {

// The instructions of each code section in order, by name without `.text.`.
using Listing = std::unordered_map<std::string, std::vector<std::string>>;

// An instruction has single spaces, no `;`, and offsets for the labels of its own section, as in
// `@P0 BRA 0x1a0`. Lines that make no sense are skipped, which leaves their section short.
Listing parse_listing(std::string_view text);

// Where raw code is said to lie. No constant looks like an address near it.
inline constexpr uint64_t kRawCodeAddress = 0x5ab1e'0000'0000;

// The same for the raw code of functions that lie end to end, with `lengths` instructions each.
std::vector<std::vector<std::string>> parse_raw_listing(std::string_view text,
                                                        std::span<const size_t> lengths);

}  // namespace pcsample
