#include "analysis/charging.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/causes/explainer.h"
#include "analysis/rank.h"

namespace pcsample {
namespace {

void note(Analysis& analysis, std::string text) {
  analysis.health.notices.push_back({Notice::Level::kInfo, std::move(text)});
}

void charge_causes(const Analysis& original, Analysis& analysis) {
  const Explainer explainer(original);
  analysis.instructions.clear();
  note(analysis, "Stalls are charged to the instructions that caused them.");
  size_t untraced = 0;
  for (const KernelRow& row : original.kernels) {
    Explanation explanation = explainer.explain(row.kernel);
    std::ranges::move(explanation.instructions, std::back_inserter(analysis.instructions));
    if (explanation.problem.empty() || untraced++ > 0) continue;
    note(analysis, fmt::format("In {}, {}.", original.profile.code.functions[row.kernel].short_name,
                               explanation.problem));
  }
  if (untraced > 1) note(analysis, fmt::format("Nor were they in {} more kernels.", untraced - 1));
  rank(analysis.instructions);
}

}  // namespace

Analysis recharge(const Analysis& original, Charging charging) {
  Analysis analysis = original;
  if (charging.caused) charge_causes(original, analysis);
  if (charging.inclusive) {
    note(analysis,
         "Lines and functions include the code that is inlined in them, so their rows overlap.");
  }
  const Code& code = analysis.profile.code;
  const auto lines = charging.inclusive ? inclusive_lines : self_lines;
  const auto functions = charging.inclusive ? inclusive_functions : self_functions;
  analysis.lines.clear();
  analysis.functions.clear();
  for (const Rows<InstructionRow>& rows : instructions_by_kernel(analysis)) {
    std::ranges::move(lines(code, rows), std::back_inserter(analysis.lines));
    std::ranges::move(functions(code, rows), std::back_inserter(analysis.functions));
  }
  rank(analysis.lines);
  rank(analysis.functions);
  return analysis;
}

}  // namespace pcsample
