// Opens a stored profile.
#pragma once

#include <filesystem>

#include "store/profile.h"

namespace pcsample {

// Reads no file but `path`, and every index in the result is in range. Throws an Error that names
// the cause for a file that is missing, foreign, damaged or from a newer release.
Profile read_profile(const std::filesystem::path& path);

}  // namespace pcsample
