// Keeps a part from growing with the length of the run.
#pragma once

#include <cstdint>
#include <filesystem>

namespace pcsample {

// Replaces the part's first `segments`, which must be closed, with a few batches of the same sums.
// Throws, with the part as it was, if it cannot.
void compact_part(const std::filesystem::path& part, uint64_t segments);

}  // namespace pcsample
