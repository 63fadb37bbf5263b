#include "symbolizer/stacks.h"

#include <algorithm>

#include "base/error.h"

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

void Stacks::name_callees(const CodeSection& section, const LineSequence& sequence) {
  std::vector<std::string_view> callees = {""};  // which stands for the kernel
  for (const Routine& routine : section.routines) callees.push_back(routine.mangled_name);
  for (const LineEntry& row : sequence.rows) {
    if (row.callee != callees.back()) callees.push_back(row.callee);
  }
  for (const Index i : calls_by_section_[section.index]) {
    callees.push_back(calls_[i].callee);
    // In a damaged cubin, that may lie in another section.
    if (calls_[i].parent != kNone) callees.push_back(calls_[calls_[i].parent].callee);
  }
  names_ = callee_names_.among(callees);
}

// Code that has no line of its own belongs to its call site.
Index Stacks::frame(Index file, uint32_t line, std::string_view function, Index caller) {
  if (file == kNone || line == 0) return caller;
  const std::string& name = names_.at(function);
  const auto [known, added] = known_frames_.try_emplace({caller, file, line, name}, frames_.size());
  if (added) frames_.push_back({file, line, name, caller});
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

Located Stacks::locate(const CodeSection& section) {
  const LineSequence& sequence = table_.sequences[section.index];
  name_callees(section, sequence);
  Located located{std::vector<Index>(section.instruction_count, kNone)};
  for (const Routine& routine : section.routines) {
    located.routines.push_back(names_.at(routine.mangled_name));
  }

  std::vector<Index> row_frames;
  for (const LineEntry& row : sequence.rows) {
    const Index caller = row.call_site == kNone ? kNone : row_frames[row.call_site];
    row_frames.push_back(frame(row.file, row.line, row.callee, caller));
  }
  const std::vector<Index> rows = covering_rows(section, sequence);
  const std::vector<Index> calls = enclosing_calls(section, sequence);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == kNone) continue;
    const LineEntry& row = sequence.rows[rows[i]];
    const bool row_has_stack = row.call_site != kNone || calls[i] == kNone;
    located.frames[i] =
        row_has_stack ? row_frames[rows[i]] : frame_inside(calls[i], row.file, row.line);
  }
  return located;
}

}  // namespace pcsample
