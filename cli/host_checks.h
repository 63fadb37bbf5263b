// What the host's own state says about sampling. It only reads.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/finding.h"

namespace pcsample {

// Permission for the counters, and other programs that may hold them.
std::vector<Finding> check_host(const std::filesystem::path& proc = "/proc");

}  // namespace pcsample
