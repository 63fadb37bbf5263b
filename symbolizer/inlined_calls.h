// The inlined calls that `.debug_info` records, which is where a -G build keeps them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/code.h"
#include "symbolizer/cubin.h"

namespace pcsample {

struct InlinedCall {
  uint64_t line_program = 0;  // the offset of the one whose file table `file` refers to
  uint64_t begin = 0;         // relocated addresses
  uint64_t end = 0;
  uint64_t file = 0;  // of the call site
  uint64_t line = 0;
  std::string callee;    // mangled
  Index parent = kNone;  // the inlined call that this one is inside; always an earlier one
};

// Throws Error.
std::vector<InlinedCall> read_inlined_calls(const DebugSections& debug);

}  // namespace pcsample
