// Which line and function an instruction counts towards, and the sums over them.
#include <algorithm>
#include <array>
#include <map>

#include "analysis/analysis.h"

namespace pcsample {
namespace {

// The innermost function that is the user's: inlined, called, or empty for the kernel.
std::string_view function_of(const Code& code, const Instruction& instruction) {
  const Index frame = instruction.user_frame;
  const bool inlined = frame != kNone && !code.frames[frame].function.empty();
  return inlined ? code.frames[frame].function : instruction.routine;
}

// Recursive templates pass through one line or function many times; it is charged once.
template <typename Key>
void add_once(std::vector<Key>& keys, const Key& key) {
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
}

std::vector<std::string_view> functions_through(const Code& code, const Instruction& instruction) {
  std::vector<std::string_view> names{""};
  add_once<std::string_view>(names, instruction.routine);
  for (Index at = instruction.user_frame; at != kNone; at = code.frames[at].caller) {
    add_once<std::string_view>(names, code.frames[at].function);
  }
  return names;
}

// A row for each key that `keys_of` gives for the instructions of one kernel, in order of key.
template <typename Row>
std::vector<Row> sum_by(const Code& code, const Rows<InstructionRow>& rows, auto keys_of) {
  // Far fewer stacks than instructions have to be walked.
  std::map<std::pair<Index, std::string_view>, std::pair<const Instruction*, Cost>> stacks;
  for (const InstructionRow& row : rows) {
    const Instruction& instruction = instruction_at(code.functions[row.kernel], row.offset);
    auto& [example, cost] = stacks[{instruction.user_frame, instruction.routine}];
    example = &instruction;
    cost.add(row.cost);
  }
  std::map<typename decltype(keys_of(code, Instruction{}))::value_type, Cost> costs;
  for (const auto& [stack, sum] : stacks) {
    for (const auto& key : keys_of(code, *sum.first)) costs[key].add(sum.second);
  }
  std::vector<Row> sums;
  for (auto& [key, cost] : costs) {
    cost.rank_stalls();
    sums.push_back({rows.front().get().kernel, key, std::move(cost)});
  }
  return sums;
}

template <auto kKeyOf>
auto alone(const Code& code, const Instruction& instruction) {
  return std::array{kKeyOf(code, instruction)};
}

}  // namespace

const Instruction& instruction_at(const Function& function, uint32_t offset) {
  static const Instruction unknown;
  const size_t position = offset / kInstructionBytes;
  return position < function.instructions.size() ? function.instructions[position] : unknown;
}

Place place_of(const Code& code, const Instruction& instruction) {
  if (instruction.user_frame == kNone) return {.routine = instruction.routine};
  const Frame& frame = code.frames[instruction.user_frame];
  return {frame.file, frame.line};
}

std::vector<Place> places_through(const Code& code, const Instruction& instruction) {
  std::vector<Place> places{place_of(code, instruction)};
  for (Index at = instruction.user_frame; at != kNone; at = code.frames[at].caller) {
    add_once(places, {code.frames[at].file, code.frames[at].line});
  }
  return places;
}

std::vector<LineRow> self_lines(const Code& code, const Rows<InstructionRow>& rows) {
  return sum_by<LineRow>(code, rows, alone<place_of>);
}

std::vector<FunctionRow> self_functions(const Code& code, const Rows<InstructionRow>& rows) {
  return sum_by<FunctionRow>(code, rows, alone<function_of>);
}

std::vector<LineRow> inclusive_lines(const Code& code, const Rows<InstructionRow>& rows) {
  return sum_by<LineRow>(code, rows, places_through);
}

std::vector<FunctionRow> inclusive_functions(const Code& code, const Rows<InstructionRow>& rows) {
  return sum_by<FunctionRow>(code, rows, functions_through);
}

std::vector<Rows<InstructionRow>> instructions_by_kernel(const Analysis& analysis) {
  std::vector<Rows<InstructionRow>> rows(analysis.profile.code.functions.size());
  for (const InstructionRow& row : analysis.instructions) rows[row.kernel].emplace_back(row);
  return rows;
}

}  // namespace pcsample
