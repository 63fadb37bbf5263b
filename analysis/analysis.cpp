#include "analysis/analysis.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>

namespace pcsample {
namespace {

uint32_t smallest_period(const Profile& profile) {
  const auto period = [](const Context& context) { return context.setup.period; };
  const auto finest = std::ranges::min_element(profile.contexts, {}, period);
  return finest == profile.contexts.end() ? 0 : period(*finest);
}

Counts scaled_to(uint32_t period, const Profile& profile, const Sample& sample) {
  const auto doublings = static_cast<int>(profile.contexts[sample.context].setup.period - period);
  Counts counts = sample.counts;
  counts.weighted = std::ldexp(counts.weighted, doublings);
  counts.weighted_not_issued = std::ldexp(counts.weighted_not_issued, doublings);
  return counts;
}

// In the order of the code. Sums are made in that order too, so that their rounding does not depend
// on how the samples were stored.
std::vector<InstructionRow> sum_by_instruction(const Profile& profile, uint32_t period) {
  std::vector<const Sample*> samples;
  samples.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) samples.push_back(&sample);
  std::ranges::sort(samples, {}, [](const Sample* sample) {
    return std::tie(sample->function, sample->offset, sample->stall, sample->context);
  });

  std::vector<InstructionRow> rows;
  for (const Sample* sample : samples) {
    if (rows.empty() || rows.back().kernel != sample->function ||
        rows.back().offset != sample->offset) {
      rows.push_back({sample->function, sample->offset});
    }
    rows.back().cost.add(sample->stall, scaled_to(period, profile, *sample));
  }
  return rows;
}

// Adds the rows by kernel, function and line that one kernel's instructions make.
void add_kernel(Analysis& analysis, std::span<const InstructionRow> rows) {
  const Code& code = analysis.profile.code;
  const Index kernel = rows.front().kernel;
  Cost whole;
  std::map<std::string_view, Cost> functions;
  std::map<Place, Cost> lines;
  for (const InstructionRow& row : rows) {
    const Instruction& instruction = instruction_at(code.functions[kernel], row.offset);
    whole.add(row.cost);
    functions[instruction.routine].add(row.cost);
    lines[place_of(code, instruction)].add(row.cost);
  }
  analysis.total.add(whole);
  analysis.kernels.push_back({kernel, std::move(whole)});
  for (auto& [routine, cost] : functions) {
    analysis.functions.push_back({kernel, routine, std::move(cost)});
  }
  for (auto& [place, cost] : lines) analysis.lines.push_back({kernel, place, std::move(cost)});
}

template <typename Row>
void rank(std::vector<Row>& rows) {
  for (Row& row : rows) row.cost.rank_stalls();
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return -row.cost.counts.weighted; });
}

}  // namespace

Analysis analyze(const Profile& profile) {
  Analysis analysis{profile, assess(profile), smallest_period(profile)};
  analysis.instructions = sum_by_instruction(profile, analysis.period);
  const auto end = analysis.instructions.end();
  for (auto first = analysis.instructions.begin(); first != end;) {
    const auto last =
        std::ranges::upper_bound(first, end, first->kernel, {}, &InstructionRow::kernel);
    add_kernel(analysis, {first, last});
    first = last;
  }
  analysis.total.rank_stalls();
  rank(analysis.kernels);
  rank(analysis.functions);
  rank(analysis.lines);
  rank(analysis.instructions);
  return analysis;
}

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
    const Place place{code.frames[at].file, code.frames[at].line};
    // Recursive templates pass through one line many times; it is charged once.
    if (std::ranges::find(places, place) == places.end()) places.push_back(place);
  }
  return places;
}

std::vector<LineRow> inclusive_lines(const Code& code, const Rows<InstructionRow>& rows) {
  std::map<Place, Cost> costs;
  for (const InstructionRow& row : rows) {
    const Instruction& instruction = instruction_at(code.functions[row.kernel], row.offset);
    for (const Place& place : places_through(code, instruction)) costs[place].add(row.cost);
  }
  std::vector<LineRow> lines;
  for (auto& [place, cost] : costs) {
    cost.rank_stalls();
    lines.push_back({rows.front().get().kernel, place, std::move(cost)});
  }
  return lines;
}

}  // namespace pcsample
