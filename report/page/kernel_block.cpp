#include "report/page/kernel_block.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_set>

#include "analysis/confidence.h"
#include "analysis/views/diagnosis.h"
#include "analysis/views/icicle.h"
#include "report/gaps.h"
#include "report/page/figures.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr double kNarrowestNode = 0.002;
constexpr double kNarrowestQuoted = 0.01;
constexpr size_t kDiagnosedLines = 10;

// Nearly all must not be rounded to all.
long permille(double share) { return share < 1 ? std::min(std::lround(1000 * share), 999L) : 1000; }

// The costs of ranked rows in the order given, with the stall reasons of each in turn.
template <typename Row>
Json pack_costs(const Analysis& analysis, const auto& rows, const auto& number_of) {
  Packed costs{"row", "weighted", "raw", "lowPermille", "highPermille", "weak", "reasons"};
  Packed reasons{"stall", "weighted", "notIssued"};
  for (const Row& row : rows) {
    const Counts& counts = row.cost.counts;
    const Share share = share_of_kernel(analysis, row.kernel, counts);
    costs.add(number_of(row), counts.weighted, counts.raw, permille(share.low),
              permille(share.high), int{share.weak}, row.cost.stalls.size());
    for (const auto& [stall, part] : row.cost.stalls) {
      reasons.add(stall, part.weighted, part.weighted_not_issued);
    }
  }
  Json json;
  json.set("rows", costs.json());
  json.set("reasons", reasons.json());
  return json;
}

// One way to charge a kernel's samples: where they waited, or to what caused that. Of its
// `instructions`, only `listed` are packed.
Json pack_charges(const Analysis& analysis, const Rows<InstructionRow>& instructions,
                  const Rows<InstructionRow>& listed, const auto& lines,
                  const Explanation& explanation, CodePacker& code) {
  const auto instruction_number = [&code](const InstructionRow& row) {
    return code.instruction_number(row.offset);
  };
  const auto line_number = [&code](const LineRow& row) { return code.place_number(row.place); };
  Json charges;
  charges.set("instructions", pack_costs<InstructionRow>(analysis, listed, instruction_number));
  charges.set("self", pack_costs<LineRow>(analysis, lines, line_number));
  charges.set("inclusive",
              pack_costs<LineRow>(analysis, inclusive_lines(analysis.profile.code, instructions),
                                  line_number));
  Packed remedies{"place", "text"};
  const size_t diagnosed = explanation.advice.empty() ? 0 : std::min(lines.size(), kDiagnosedLines);
  for (const LineRow& line : std::span(lines).first(diagnosed)) {
    remedies.add(line_number(line), diagnose(analysis.profile.code, explanation, line).remedy);
  }
  charges.set("remedies", remedies.json());
  return charges;
}

Json pack_facts(const KernelRow& kernel, const Explanation& explanation) {
  std::vector<Fact> facts = kernel_facts(kernel);
  if (explanation.resources) {
    std::ranges::move(resource_facts(*explanation.resources), std::back_inserter(facts));
  }
  Packed packed{"label", "value", "meaning"};
  for (const Fact& fact : facts) packed.add(fact.label, fact.value, fact.meaning);
  return packed.json();
}

void add_flow(Json& block, const Function& function, const Explanation& explanation,
              CodePacker& code) {
  Packed branches{"from", "to"};
  for (const Branch& branch : explanation.branches) {
    branches.add(code.instruction_number(branch.from), code.instruction_number(branch.to));
  }
  block.set("branches", branches.json());
  Packed loops{"header", "place", "own", "instructions", "weighted"};
  for (const Loop& loop : explanation.loops) {
    const Instruction& last = instruction_at(function, loop.last);
    loops.add(code.instruction_number(loop.header), code.place_number(loop.place),
              last.frame != kNone && last.frame == last.user_frame, loop.instruction_count,
              loop.cost.counts.weighted);
  }
  block.set("loops", loops.json());
}

void add_causes(Json& block, const Analysis& analysis, const Explanation& explanation,
                CodePacker& code) {
  block.set("causeGap", Uncut{explanation.problem});
  Packed blames{"waiter", "cause", "weighted", "work"};
  std::unordered_set<uint32_t> involved;
  for (const Blame& blame : explanation.blames) {
    blames.add(code.instruction_number(blame.waiter), code.instruction_number(blame.cause),
               blame.counts.weighted, work_words(blame.work));
    involved.insert({blame.waiter, blame.cause});
  }
  block.set("blames", blames.json());
  if (!involved.empty()) {
    const Rows<InstructionRow> rows(explanation.instructions.begin(),
                                    explanation.instructions.end());
    Rows<InstructionRow> changed = rows;
    std::erase_if(changed,
                  [&](const InstructionRow& row) { return !involved.contains(row.offset); });
    block.set("causes",
              pack_charges(analysis, rows, changed, explanation.lines, explanation, code));
  }
  Packed advice{"title", "instruction", "share", "interval", "weak", "evidence", "remedy"};
  for (const Advice& piece : explanation.advice) {
    advice.add(piece.title, code.instruction_number(piece.offset), piece.of_kernel.value,
               describe_interval(piece.of_kernel), piece.of_kernel.weak, piece.evidence,
               piece.remedy);
  }
  block.set("advice", advice.json());
}

}  // namespace

Json kernel_block(const Analysis& analysis, const KernelRows& rows, const Explanation& explanation,
                  const Excerpts& excerpts, std::set<Index>& files) {
  const Function& function = analysis.profile.code.functions[rows.kernel];
  const KernelRow& kernel = analysis.row_of(rows.kernel);
  CodePacker code(analysis.profile.code, function, rows.instructions, excerpts);
  Json block;
  block.set("fullName", function.full_name);
  block.set("lineGap", Uncut{line_gap(function)});
  block.set("sassGap", Uncut{sass_gap(function)});
  block.set("sharpen", Uncut{sharpen_command(analysis, rows.kernel)});
  block.set("facts", pack_facts(kernel, explanation));
  block.set("families", weigh_families(kernel.cost, analysis.profile.stalls));
  block.set("icicle", icicle_table(analysis, {&rows, 1}, kernel.cost.counts, excerpts));
  block.set("waits", pack_charges(analysis, rows.instructions, rows.instructions, rows.lines,
                                  explanation, code));
  add_flow(block, function, explanation, code);
  add_causes(block, analysis, explanation, code);
  code.add_to(block);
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
      const bool quoted = share(node.cost.counts, whole) >= kNarrowestQuoted;
      nodes.add(rows.kernel, node.depth, start + node.start, node.cost.counts.weighted,
                node.cost.top_stall().stall,
                node.depth == 0 ? profile.code.functions[rows.kernel].short_name
                                : place_label(profile.code, node.place),
                node.function, quoted ? excerpts(node.place.file, node.place.line) : "",
                or_none(node.place.file), node.place.line, node.hottest_offset);
    }
    start += weighted;
  }
  return nodes.json();
}

}  // namespace pcsample
