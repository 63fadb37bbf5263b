// Reads the text that nvdisasm prints.
#pragma once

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

}  // namespace pcsample
