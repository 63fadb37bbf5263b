// A cubin's line programs, run: their files, and the rows of each code section.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/code.h"
#include "symbolizer/cubin.h"
#include "symbolizer/sources.h"

namespace pcsample {

struct LineEntry {
  uint32_t offset = 0;  // in the section
  Index file = kNone;   // in LineTable::files
  uint32_t line = 0;
  Index call_site = kNone;  // an earlier row of the sequence, if this one is inlined
  std::string_view callee;  // mangled name of the inlined function

  bool operator==(const LineEntry&) const = default;
};

// Where the files of one line program are in LineTable::files.
struct FileRange {
  Index first = 0;
  Index count = 0;

  // The file that the program calls `number`, or kNone.
  Index find(uint64_t number) const { return number - 1 < count ? first + number - 1 : kNone; }
};

struct LineSequence {
  uint64_t program = 0;  // offset in `.debug_line`
  FileRange files;
  std::vector<LineEntry> rows;  // of several at one offset, the last holds
  uint32_t end_offset = 0;
};

struct LineTable {
  std::vector<CompiledFile> files;
  std::unordered_map<uint32_t, LineSequence> sequences;  // by section index
};

// The result points into `debug`. Throws Error.
LineTable read_line_table(const DebugSections& debug);

}  // namespace pcsample
