// Gives each instruction of a cubin its inline stack.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "store/code.h"
#include "symbolizer/cubin.h"
#include "symbolizer/inlined_calls.h"
#include "symbolizer/line_table.h"
#include "symbolizer/names.h"

namespace pcsample {

struct Located {
  std::vector<Index> frames;          // each instruction's innermost, or kNone
  std::vector<std::string> routines;  // the name of each of CodeSection::routines
};

class Stacks {
 public:
  // `cubin` and the sections must outlive this. Throws Error if the debug sections are damaged.
  explicit Stacks(const Cubin& cubin);

  // The result refers to frames().
  Located locate(const CodeSection& section);

  // Those made by locate() so far, all different. They refer to files().
  const std::vector<Frame>& frames() const { return frames_; }
  const std::vector<CompiledFile>& files() const { return table_.files; }

 private:
  void name_callees(const CodeSection& section, const LineSequence& sequence);
  Index frame(Index file, uint32_t line, std::string_view function, Index caller);
  std::vector<Index> enclosing_calls(const CodeSection& section, const LineSequence& sequence);
  Index frame_inside(Index call, Index file, uint32_t line);

  LineTable table_;
  std::vector<InlinedCall> calls_;
  std::vector<Index> call_sites_;  // the frame of each of calls_, once its section is located
  std::unordered_map<uint32_t, std::vector<Index>> calls_by_section_;

  CalleeNames callee_names_;
  CalleeNames::Names names_;  // for the section that is being located

  std::vector<Frame> frames_;
  std::map<std::tuple<Index, Index, uint32_t, std::string>, Index> known_frames_;
};

}  // namespace pcsample
