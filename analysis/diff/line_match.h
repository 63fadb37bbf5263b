// Finds each source line of a kernel again after the source was edited or moved.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/diff/pairing.h"

namespace pcsample {

// The lines of one of Code::files; none if its text is not known.
using SourceLines = std::function<std::span<const std::string_view>(Index file)>;

// Hashes of a line and of the nearest lines around it that hold code, less spaces and `//`
// comments. 0 where there is none.
struct LineText {
  uint64_t before = 0;
  uint64_t own = 0;
  uint64_t after = 0;
};

// A place that has instructions, and what it can be known by.
struct CodeLine {
  Place place;
  uint64_t file_name = 0;  // a hash, without the folder; for code with no line, of its routine
  LineText text;
  uint64_t opcodes = 0;     // a hash, whatever their order; 0 with no SASS
  uint32_t from_first = 0;  // how far below the kernel's first line in that file it is
};

// Reads each file once. Refers to `code`, which must outlive it.
class LineIndex {
 public:
  LineIndex(const Code& code, SourceLines sources) : code_(code), sources_(std::move(sources)) {}

  // In the order of Place. Lines with no samples count, so that chance adds or removes none.
  std::vector<CodeLine> lines_of(std::span<const Index> functions);

 private:
  struct File {
    uint64_t name = 0;
    std::vector<LineText> lines;
  };
  const File& file(Index index);

  const Code& code_;
  SourceLines sources_;
  std::unordered_map<Index, File> files_;
};

// Positions in `lines`. A line whose text changed is one removed and one added.
std::vector<Both<Index>> match_lines(const Both<std::vector<CodeLine>>& lines);

}  // namespace pcsample
