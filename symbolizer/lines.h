// Reads a cubin's lines and stacks in a process of their own. libdwarf can crash or loop on damaged
// input, and that must cost no more than the lines.
#pragma once

#include <span>
#include <vector>

#include "store/code.h"
#include "symbolizer/cubin.h"
#include "symbolizer/sources.h"
#include "symbolizer/stacks.h"

namespace pcsample {

struct Lines {
  std::vector<CompiledFile> files;  // all that the cubin names
  std::vector<Frame> frames;
  std::vector<Located> located;  // for each section that was asked for
};

// Throws Error if the debug sections are damaged.
Lines read_lines(const Cubin& cubin, std::span<const CodeSection> sections);

}  // namespace pcsample
