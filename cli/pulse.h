// A sign of life in a folder, for other hosts. A network file system may keep locks to one host.
#pragma once

#include <filesystem>
#include <thread>

namespace pcsample {

// Beats until the thread is destroyed. It takes no signal.
std::jthread start_pulse(const std::filesystem::path& folder);

// Watches for a few seconds at most.
bool has_pulse(const std::filesystem::path& folder);

}  // namespace pcsample
