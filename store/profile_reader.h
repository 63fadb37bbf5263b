// Opens a stored profile.
#pragma once

#include <filesystem>
#include <string_view>

#include "store/profile.h"

namespace pcsample {

// Throws an Error if the file is too large to be opened. That takes about twice its size in memory.
void check_profile_size(const std::filesystem::path& path, std::string_view name);

// Reads no file but `path`, and every index in the result is in range. Throws an Error that names
// the cause for a file that is missing, foreign, damaged or from a newer release.
Profile read_profile(const std::filesystem::path& path);

}  // namespace pcsample
