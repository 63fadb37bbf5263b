#include "report/page/kernel_block.h"

#include <algorithm>
#include <iterator>

#include "analysis/confidence.h"
#include "analysis/views/icicle.h"
#include "report/gaps.h"
#include "report/page/figures.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr double kNarrowestNode = 0.002;

// The costs of ranked rows in the order given, with the stall reasons of each in turn.
template <typename Row>
Json pack_costs(const Analysis& analysis, const auto& rows, const auto& number_of) {
  Packed costs{"row", "weighted", "raw", "lowPermille", "highPermille", "weak", "reasons"};
  Packed reasons{"stall", "weighted", "notIssued"};
  for (const Row& row : rows) {
    const Counts& counts = row.cost.counts;
    const Share share = share_of_kernel(analysis, row.kernel, counts);
    costs.add(number_of(row), counts.weighted, counts.raw, std::round(1000 * share.low),
              std::round(1000 * share.high), int{share.weak}, row.cost.stalls.size());
    for (const auto& [stall, part] : row.cost.stalls) {
      reasons.add(stall, part.weighted, part.weighted_not_issued);
    }
  }
  Json json;
  json["rows"] = costs.take();
  json["reasons"] = reasons.take();
  return json;
}

// One way to charge a kernel's samples: where they waited, or to what caused that.
Json pack_charges(const Analysis& analysis, const Rows<InstructionRow>& instructions,
                  const auto& lines, CodePacker& code) {
  const auto line_number = [&code](const LineRow& row) { return code.place_number(row.place); };
  Json charges;
  charges["instructions"] = pack_costs<InstructionRow>(
      analysis, instructions,
      [&code](const InstructionRow& row) { return code.instruction_number(row.offset); });
  charges["self"] = pack_costs<LineRow>(analysis, lines, line_number);
  charges["inclusive"] = pack_costs<LineRow>(
      analysis, inclusive_lines(analysis.profile.code, instructions), line_number);
  return charges;
}

Json pack_facts(const KernelRow& kernel, const Explanation& explanation) {
  std::vector<Fact> facts = kernel_facts(kernel);
  if (explanation.resources) {
    std::ranges::move(resource_facts(*explanation.resources), std::back_inserter(facts));
  }
  Packed packed{"label", "value", "meaning"};
  for (const Fact& fact : facts) packed.add(fact.label, fact.value, fact.meaning);
  return packed.take();
}

void add_flow(Json& block, const Explanation& explanation, CodePacker& code) {
  Packed branches{"from", "to"};
  for (const Branch& branch : explanation.branches) {
    branches.add(code.instruction_number(branch.from), code.instruction_number(branch.to));
  }
  block["branches"] = branches.take();
  Packed loops{"header", "place", "instructions", "weighted"};
  for (const Loop& loop : explanation.loops) {
    loops.add(code.instruction_number(loop.header), code.place_number(loop.place),
              loop.instruction_count, loop.cost.counts.weighted);
  }
  block["loops"] = loops.take();
}

void add_causes(Json& block, const Analysis& analysis, const Explanation& explanation,
                CodePacker& code) {
  block["causeGap"] = printable(explanation.problem);
  if (!explanation.blames.empty()) {
    const Rows<InstructionRow> rows(explanation.instructions.begin(),
                                    explanation.instructions.end());
    block["causes"] = pack_charges(analysis, rows, explanation.lines, code);
  }
  Packed blames{"waiter", "cause", "weighted", "work"};
  for (const Blame& blame : explanation.blames) {
    blames.add(code.instruction_number(blame.waiter), code.instruction_number(blame.cause),
               blame.counts.weighted, work_words(blame.work));
  }
  block["blames"] = blames.take();
  Packed advice{"title", "instruction", "share", "interval", "weak", "evidence", "remedy"};
  for (const Advice& piece : explanation.advice) {
    advice.add(piece.title, code.instruction_number(piece.offset), piece.of_kernel.value,
               describe_interval(piece.of_kernel), piece.of_kernel.weak, piece.evidence,
               piece.remedy);
  }
  block["advice"] = advice.take();
}

}  // namespace

Json kernel_block(const Analysis& analysis, const KernelRows& rows, const Explanation& explanation,
                  const Excerpts& excerpts, std::set<Index>& files) {
  const Function& function = analysis.profile.code.functions[rows.kernel];
  const KernelRow& kernel = analysis.row_of(rows.kernel);
  CodePacker code(analysis.profile.code, function, rows.instructions, excerpts);
  Json block;
  block["fullName"] = printable(function.full_name, kLongestLine);
  block["lineGap"] = printable(line_gap(function));
  block["sassGap"] = printable(sass_gap(function));
  block["sharpen"] = printable(sharpen_command(analysis, rows.kernel));
  block["facts"] = pack_facts(kernel, explanation);
  block["families"] = weigh_families(kernel.cost, analysis.profile.stalls);
  block["icicle"] = icicle_table(analysis, {&rows, 1}, kernel.cost.counts, excerpts);
  block["waits"] = pack_charges(analysis, rows.instructions, rows.lines, code);
  add_flow(block, explanation, code);
  add_causes(block, analysis, explanation, code);
  code.move_into(block);
  files = code.files();
  return block;
}

Json icicle_table(const Analysis& analysis, std::span<const KernelRows> kernels,
                  const Counts& whole, const Excerpts& excerpts) {
  const Profile& profile = analysis.profile;
  Packed nodes{"kernel",  "depth", "start", "weighted", "stall", "label",
               "inlined", "text",  "file",  "line",     "offset"};
  const double least_weighted = kNarrowestNode * whole.weighted;
  for (double start = 0; const KernelRows& rows : kernels) {
    const double weighted = analysis.row_of(rows.kernel).cost.counts.weighted;
    if (weighted < least_weighted) break;
    for (const IcicleNode& node : icicle_of(profile.code, rows.instructions, least_weighted)) {
      nodes.add(rows.kernel, node.depth, start + node.start, node.cost.counts.weighted,
                node.cost.top_stall().stall,
                node.depth == 0 ? profile.code.functions[rows.kernel].short_name
                                : place_label(profile.code, node.place),
                node.function, excerpts(node.place.file, node.place.line), or_none(node.place.file),
                node.place.line, node.hottest_offset);
    }
    start += weighted;
  }
  return nodes.take();
}

}  // namespace pcsample
