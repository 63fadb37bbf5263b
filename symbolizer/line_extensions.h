// Reads what NVIDIA adds to DWARF line programs, which libdwarf skips or misreads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

struct Inlining {
  uint64_t call_row = 0;    // the call site's row number in the sequence, from 1; 0 if not inlined
  std::string_view callee;  // mangled; empty if unknown
};

struct LineProgram {
  uint64_t offset = 0;         // in `.debug_line`
  std::vector<Inlining> rows;  // one for each row that libdwarf reports, sequence ends included
};

// Also rewrites the headers in `debug_line` so that libdwarf can read them. The result points into
// `debug_str`. Throws Error.
std::vector<LineProgram> extract_line_extensions(std::string& debug_line,
                                                 std::string_view debug_str);

}  // namespace pcsample
