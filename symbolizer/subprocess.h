// Runs a tool, or a function in a process of its own, and collects the result,
// within limits of time and size.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

struct ToolLimits {
  std::chrono::duration<double> time;
  size_t output_bytes = 0;
};

// Returns the standard output of `command`, whose first word is a path. The tool has a process
// group of its own, so the terminal's Ctrl-C does not reach it. Throws Error, after killing that
// group, if it passes a limit; also if it cannot start or fails. Its standard input is a file in
// memory, which no kill can leave behind.
std::string run_tool(const std::vector<std::string>& command, const ToolLimits& limits,
                     std::string_view input = {});

// Returns what `work` returns in a forked copy of this process, so that a crash or an endless loop
// in it is only an Error about `name`. So is its taking more than `memory_bytes`, or throwing. It
// must take no lock that another thread may hold, other than malloc's.
std::string run_forked(const std::string& name, const std::function<std::string()>& work,
                       const ToolLimits& limits, size_t memory_bytes);

}  // namespace pcsample
