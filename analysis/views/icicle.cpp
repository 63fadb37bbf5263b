#include "analysis/views/icicle.h"

#include <algorithm>
#include <map>

namespace pcsample {
namespace {

struct Branch {
  IcicleNode node;
  size_t hottest_rank = SIZE_MAX;
  std::vector<Branch*> below;

  void add(const Cost& cost, size_t rank) {
    node.cost.add(cost);
    hottest_rank = std::min(hottest_rank, rank);
  }
  void adopt(Branch& child) {
    add(child.node.cost, child.hottest_rank);
    below.push_back(&child);
  }
};

void flatten(Branch& branch, const Rows<InstructionRow>& rows, double least_weighted,
             std::vector<IcicleNode>& nodes) {
  IcicleNode& node = branch.node;
  if (node.cost.counts.weighted < least_weighted || node.depth > kDeepestIcicle) return;
  node.cost.rank_stalls();
  node.hottest_offset = rows[branch.hottest_rank].get().offset;
  nodes.push_back(node);
  std::ranges::sort(branch.below, {}, [](const Branch* child) {
    return std::pair(-child->node.cost.counts.weighted, child->hottest_rank);
  });
  for (double start = node.start; Branch * child : branch.below) {
    child->node.depth = node.depth + 1;
    child->node.start = start;
    start += child->node.cost.counts.weighted;
    flatten(*child, rows, least_weighted, nodes);
  }
}

}  // namespace

std::vector<IcicleNode> icicle_of(const Code& code, const Rows<InstructionRow>& rows,
                                  double least_weighted) {
  std::map<Index, Branch, std::greater<>> framed;
  std::map<std::string_view, Branch> lineless;
  for (size_t rank = 0; const InstructionRow& row : rows) {
    const Instruction& instruction = instruction_at(code.functions[row.kernel], row.offset);
    (instruction.frame == kNone ? lineless[instruction.routine] : framed[instruction.frame])
        .add(row.cost, rank++);
  }

  Branch kernel;
  for (auto& [routine, branch] : lineless) {
    branch.node.place.routine = routine;
    kernel.adopt(branch);
  }
  // A caller is an earlier frame, so this loop reaches it after all its callees, even if it adds
  // it.
  for (auto& [index, branch] : framed) {
    const Frame& frame = code.frames[index];
    branch.node.place = {frame.file, frame.line};
    branch.node.function = frame.function;
    (frame.caller == kNone ? kernel : framed[frame.caller]).adopt(branch);
  }
  // A kernel with no lines at all would only be drawn twice.
  if (framed.empty() && lineless.size() == 1 && lineless.contains("")) kernel.below.clear();
  std::vector<IcicleNode> nodes;
  if (!rows.empty()) flatten(kernel, rows, least_weighted, nodes);
  return nodes;
}

}  // namespace pcsample
