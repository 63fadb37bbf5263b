#include "analysis/causes/kernel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pcsample {
namespace {

// A guess at an instruction's issues, which stays far below one real sample.
constexpr double kIssuesOutsideLoops = 1e-6;
constexpr double kRoundsPerLoop = 8;
constexpr uint32_t kDeepestGuess = 4;

std::vector<Operation> parse(const Function& function) {
  std::vector<Operation> operations(function.instructions.size());
  std::ranges::transform(function.instructions, operations.begin(),
                         [](const Instruction& one) { return parse_operation(one.sass); });
  return operations;
}

std::vector<double> count_issues(const Profile& profile, const Flow& flow,
                                 const Rows<InstructionRow>& rows) {
  std::vector<double> issues(flow.size());
  for (const InstructionRow& row : rows) {
    const size_t at = row.offset / kInstructionBytes;
    for (const auto& [stall, counts] : row.cost.stalls) {
      if (at < issues.size() && profile.stalls[stall] == "selected") issues[at] += counts.weighted;
    }
  }
  for (Index first = 0, end = 1; first < flow.size(); ++end) {
    if (end < flow.size() && !flow.starts_block(end)) continue;
    const std::span block = std::span(issues).subspan(first, end - first);
    std::ranges::fill(block, std::reduce(block.begin(), block.end()) / (end - first));
    first = end;
  }
  return issues;
}

}  // namespace

Kernel::Kernel(const Analysis& whole, Index position, const Rows<InstructionRow>& its_rows,
               std::span<const Control> its_controls)
    : analysis(whole),
      index(position),
      function(whole.profile.code.functions[position]),
      rows(its_rows),
      controls(its_controls),
      operations(parse(function)),
      flow(function, operations),
      nest(find_loops(whole.profile.code, function, flow, rows)),
      issues(count_issues(whole.profile, flow, rows)) {}

double Kernel::frequency(Index at) const {
  const Index loop = nest.innermost[at];
  const uint32_t loops = loop == kNone ? 0 : std::min(nest.loops[loop].depth + 1, kDeepestGuess);
  return std::max(0.0, issues[at]) + kIssuesOutsideLoops * std::pow(kRoundsPerLoop, loops);
}

}  // namespace pcsample
