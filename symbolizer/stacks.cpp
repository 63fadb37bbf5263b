#include "symbolizer/stacks.h"

#include <algorithm>

#include "base/error.h"
#include "symbolizer/names.h"

namespace pcsample {
namespace {

// The row that covers each instruction. A compiler helper has no rows, and the row before it does
// not reach into it.
std::vector<Index> covering_rows(const CodeSection& section, const LineSequence& sequence) {
  const std::vector<LineEntry>& rows = sequence.rows;
  std::vector<uint64_t> stops = {sequence.end_offset};
  for (const Routine& routine : section.routines) stops.push_back(routine.offset);
  std::ranges::sort(stops);

  std::vector<Index> covering(section.instruction_count, kNone);
  for (Index i = 0; i < rows.size(); ++i) {
    const auto stop = std::ranges::upper_bound(stops, rows[i].offset);
    if (stop == stops.end()) continue;
    const uint64_t end =
        i + 1 < rows.size() ? std::min<uint64_t>(*stop, rows[i + 1].offset) : *stop;
    std::ranges::fill(instructions_in(covering, rows[i].offset, end), i);
  }
  return covering;
}

}  // namespace

Stacks::Stacks(const Cubin& cubin) {
  if (!cubin.debug_problem.empty()) throw Error(cubin.debug_problem);
  table_ = read_line_table(cubin.debug);
  calls_ = read_inlined_calls(cubin.debug);
  call_sites_.assign(calls_.size(), kNone);
  for (Index i = 0; i < calls_.size(); ++i) {
    calls_by_section_[section_of(calls_[i].begin)].push_back(i);
  }
}

// Code that has no line of its own belongs to its call site.
Index Stacks::frame(Index file, uint32_t line, std::string_view function, Index caller) {
  if (file == kNone || line == 0) return caller;
  const auto [name, new_name] = brief_names_.try_emplace(function);
  if (new_name) name->second = brief_name(function);
  const auto [known, new_frame] =
      known_frames_.try_emplace({caller, file, line, &name->second}, frames_.size());
  if (new_frame) frames_.push_back({file, line, name->second, caller});
  return known->second;
}

Index Stacks::frame_inside(Index call, Index file, uint32_t line) {
  if (call == kNone) return frame(file, line, "", kNone);
  return frame(file, line, calls_[call].callee, call_sites_[call]);
}

// The innermost of calls_ around each instruction, or kNone.
std::vector<Index> Stacks::enclosing_calls(const CodeSection& section,
                                           const LineSequence& sequence) {
  std::vector<Index> enclosing(section.instruction_count, kNone);
  for (const Index i : calls_by_section_[section.index]) {
    const InlinedCall& call = calls_[i];
    // Each unit that instantiated a template describes it, but the linker kept one unit's code.
    if (call.line_program != sequence.program) continue;
    call_sites_[i] = frame_inside(call.parent, sequence.files.find(call.file), call.line);
    std::ranges::fill(instructions_in(enclosing, offset_of(call.begin), offset_of(call.end)), i);
  }
  return enclosing;
}

std::vector<Index> Stacks::locate(const CodeSection& section) {
  std::vector<Index> located(section.instruction_count, kNone);
  const auto found = table_.sequences.find(section.index);
  if (found == table_.sequences.end()) return located;
  const LineSequence& sequence = found->second;

  std::vector<Index> row_frames;
  for (const LineEntry& row : sequence.rows) {
    const Index caller = row.call_site == kNone ? kNone : row_frames[row.call_site];
    row_frames.push_back(frame(row.file, row.line, row.callee, caller));
  }
  const std::vector<Index> rows = covering_rows(section, sequence);
  const std::vector<Index> calls = enclosing_calls(section, sequence);
  for (size_t i = 0; i < located.size(); ++i) {
    if (rows[i] == kNone) continue;
    const LineEntry& row = sequence.rows[rows[i]];
    const bool row_has_stack = row.call_site != kNone || calls[i] == kNone;
    located[i] = row_has_stack ? row_frames[rows[i]] : frame_inside(calls[i], row.file, row.line);
  }
  return located;
}

}  // namespace pcsample
