#include "analysis/causes/explainer.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>

#include "analysis/causes/advice.h"
#include "analysis/causes/blame.h"
#include "analysis/causes/kernel.h"
#include "analysis/rank.h"

namespace pcsample {
namespace {

constexpr double kLeastShareOfRun = 0.01;

std::vector<InstructionRow> caused_by_instruction(const Rows<InstructionRow>& rows,
                                                  const Explanation& explanation) {
  std::map<uint32_t, Cost> costs;
  for (const Blame& blame : explanation.blames) costs[blame.cause].add(blame.stall, blame.counts);
  for (const InstructionRow& row : rows) {
    const std::span<const Blame> blames = explanation.blames_of(row.offset);
    for (const auto& [stall, counts] : row.cost.stalls) {
      const bool traced = std::ranges::find(blames, stall, &Blame::stall) != blames.end();
      if (!traced) costs[row.offset].add(stall, counts);
    }
  }
  std::vector<InstructionRow> caused;
  caused.reserve(costs.size());
  for (auto& [offset, cost] : costs) {
    caused.push_back({rows.front().get().kernel, offset, std::move(cost)});
  }
  return caused;
}

std::vector<LineRow> by_line(const Code& code, std::span<const InstructionRow> rows) {
  std::map<Place, Cost> costs;
  for (const InstructionRow& row : rows) {
    costs[place_of(code, instruction_at(code.functions[row.kernel], row.offset))].add(row.cost);
  }
  std::vector<LineRow> lines;
  lines.reserve(costs.size());
  for (auto& [place, cost] : costs) lines.push_back({rows.front().kernel, place, std::move(cost)});
  return lines;
}

}  // namespace

std::span<const Blame> Explanation::blames_of(uint32_t waiter) const {
  return {std::ranges::lower_bound(blames, waiter, {}, &Blame::waiter),
          std::ranges::upper_bound(blames, waiter, {}, &Blame::waiter)};
}

Explainer::Explainer(const Analysis& analysis)
    : analysis_(analysis),
      rows_(analysis.profile.code.functions.size()),
      machine_codes_(analysis.profile) {
  for (const InstructionRow& row : analysis.instructions) rows_[row.kernel].emplace_back(row);
}

Explanation Explainer::explain(Index kernel) const {
  const Code& code = analysis_.profile.code;
  const Function& function = code.functions.at(kernel);
  const MachineCode& machine = machine_codes_.of(kernel);
  Explanation explanation{.resources = machine.resources};
  std::optional<Kernel> model;
  if (function.sass_problem.empty()) {
    model.emplace(analysis_, kernel, rows_[kernel], machine.controls);
    explanation.branches = model->flow.branches();
    explanation.loops = model->nest.loops;
    if (!machine.problem.empty())
      explanation.problem = "stalls cannot be traced: " + machine.problem;
  } else {
    explanation.problem = "stalls cannot be traced without SASS: " + function.sass_problem;
  }
  const bool traceable = explanation.problem.empty() && !rows_[kernel].empty();
  if (traceable) explanation.blames = assign_blame(*model);
  explanation.instructions = caused_by_instruction(rows_[kernel], explanation);
  if (traceable) explanation.advice = advise(*model, machine.resources, explanation.instructions);
  explanation.lines = by_line(code, explanation.instructions);
  rank(explanation.instructions);
  rank(explanation.lines);
  return explanation;
}

std::vector<Advice> Explainer::top_advice(size_t count) const {
  std::vector<Advice> best;
  if (count == 0) return best;
  for (const KernelRow& row : analysis_.kernels) {
    if (share(row.cost.counts, analysis_.total.counts) < kLeastShareOfRun) break;
    if (best.size() == count && row.cost.counts.weighted <= best.back().counts.weighted) break;
    std::ranges::move(explain(row.kernel).advice, std::back_inserter(best));
    std::ranges::stable_sort(best, {}, [](const Advice& one) { return -one.counts.weighted; });
    best.resize(std::min(best.size(), count));
  }
  return best;
}

}  // namespace pcsample
