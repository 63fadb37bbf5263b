#include "analysis/causes/loops.h"

#include <algorithm>
#include <numeric>

namespace pcsample {
namespace {

// A depth-first walk, in which an edge to an ancestor closes a loop.
class Walk {
 public:
  explicit Walk(const Flow& flow) : begin_(flow.size(), kNone), end_(flow.size()) {
    std::vector<std::pair<Index, size_t>> path;  // with the number of successors tried
    const auto enter = [&](Index at) {
      if (begin_[at] != kNone) return;
      begin_[at] = static_cast<Index>(order_.size());
      order_.push_back(at);
      path.emplace_back(at, 0);
    };
    for (const Index entry : flow.entries()) {
      for (enter(entry); !path.empty();) {
        auto& [at, tried] = path.back();
        if (tried < flow.successors(at).size()) {
          enter(flow.successors(at)[tried++]);
        } else {
          end_[at] = static_cast<Index>(order_.size());
          path.pop_back();
        }
      }
    }
  }

  const std::vector<Index>& order() const { return order_; }
  bool descends(Index at, Index ancestor) const {
    return begin_[ancestor] <= begin_[at] && begin_[at] < end_[ancestor];
  }

 private:
  std::vector<Index> order_;
  // An instruction and its descendants are this range of `order_`.
  std::vector<Index> begin_;
  std::vector<Index> end_;
};

struct Roles {
  std::vector<Index> latch;      // for a header, the last instruction that leads back to it
  std::vector<Index> enclosing;  // the header of the innermost loop around it, other than its own
};

// Tarjan's method: inner loops are found first, and each is then collapsed into its header.
Roles find_roles(const Flow& flow, const Walk& walk) {
  Roles roles{std::vector(flow.size(), kNone), std::vector(flow.size(), kNone)};
  std::vector<Index> collapsed(flow.size());
  std::iota(collapsed.begin(), collapsed.end(), 0);
  const auto outermost = [&](Index at) {
    while (collapsed[at] != at) at = collapsed[at] = collapsed[collapsed[at]];
    return at;
  };
  std::vector<Index> pending;
  for (auto header = walk.order().rbegin(); header != walk.order().rend(); ++header) {
    for (const Index from : flow.predecessors(*header)) {
      if (walk.descends(from, *header)) pending.push_back(from);
    }
    if (!pending.empty()) roles.latch[*header] = std::ranges::max(pending);
    while (!pending.empty()) {
      const Index member = outermost(pending.back());
      pending.pop_back();
      if (member == *header || !walk.descends(member, *header)) continue;
      roles.enclosing[member] = collapsed[member] = *header;
      const std::span<const Index> before = flow.predecessors(member);
      pending.insert(pending.end(), before.begin(), before.end());
    }
  }
  return roles;
}

void include(Loop& loop, uint32_t first, uint32_t last, uint32_t instruction_count) {
  loop.first = std::min(loop.first, first);
  loop.last = std::max(loop.last, last);
  loop.instruction_count += instruction_count;
}

}  // namespace

LoopNest find_loops(const Code& code, const Function& function, const Flow& flow,
                    const Rows<InstructionRow>& rows) {
  const Walk walk(flow);
  const Roles roles = find_roles(flow, walk);
  std::vector<Loop> loops;
  std::vector<Index> innermost(flow.size(), kNone);
  for (const Index at : walk.order()) {
    const uint32_t offset = at * kInstructionBytes;
    Index loop = roles.enclosing[at] == kNone ? kNone : innermost[roles.enclosing[at]];
    if (roles.latch[at] != kNone) {
      loops.push_back({.header = offset,
                       .first = offset,
                       .parent = loop,
                       .depth = loop == kNone ? 0 : loops[loop].depth + 1,
                       .place = place_of(code, function.instructions[roles.latch[at]])});
      loop = static_cast<Index>(loops.size() - 1);
    }
    innermost[at] = loop;
    if (loop != kNone) include(loops[loop], offset, offset, 1);
  }
  for (const InstructionRow& row : rows) {
    const size_t at = row.offset / kInstructionBytes;
    if (at < innermost.size() && innermost[at] != kNone) loops[innermost[at]].cost.add(row.cost);
  }
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    loop->cost.rank_stalls();
    if (loop->parent == kNone) continue;
    include(loops[loop->parent], loop->first, loop->last, loop->instruction_count);
    loops[loop->parent].cost.add(loop->cost);
  }
  return {std::move(loops), std::move(innermost)};
}

}  // namespace pcsample
