// Runs a tool and collects what it prints, within limits of time and size.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace pcsample {

struct ToolLimits {
  std::chrono::duration<double> time;
  size_t output_bytes = 0;
};

// Returns the standard output of `command`, whose first word is a path. The tool has a process
// group of its own, so the terminal's Ctrl-C does not reach it. Throws Error, after killing that
// group, if it passes a limit; also if it cannot start or fails.
std::string run_tool(const std::vector<std::string>& command, const ToolLimits& limits);

}  // namespace pcsample
