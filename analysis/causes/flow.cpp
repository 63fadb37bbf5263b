#include "analysis/causes/flow.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "symbolizer/text.h"

namespace pcsample {
namespace {

using Pairs = std::vector<std::pair<Index, Index>>;

// The instruction at the offset that `text` gives, or kNone.
Index position_at(std::string_view text, size_t count) {
  const int64_t offset = parse_immediate(trim(text)).value_or(-1);
  const bool valid = offset >= 0 && offset % kInstructionBytes == 0;
  const auto position = static_cast<size_t>(offset / kInstructionBytes);
  return valid && position < count ? static_cast<Index>(position) : kNone;
}

// BSSY and WARPSYNC name an offset too, but only as the place where threads will meet again.
std::vector<Index> jump_targets(const Operation& operation, size_t count) {
  constexpr std::string_view kList = "BRANCH_TARGETS";
  std::vector<Index> targets;
  if (operation.opcode == "BRA" || operation.opcode == "JMP") {
    const std::string_view last = operation.operands.substr(operation.operands.rfind(',') + 1);
    targets = {position_at(last, count)};
  } else if (operation.opcode == "CALL" && operation.has("REL")) {
    targets = {position_at(operation.operands, count)};
  } else if (operation.note.starts_with(kList)) {
    for (const std::string_view target : split(operation.note.substr(kList.size()), ',')) {
      targets.push_back(position_at(target, count));
    }
  }
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  std::erase(targets, kNone);
  return targets;
}

// A second condition may stand before the target, as in `BRA.U !UP0, 0x40`.
bool is_conditional(const Operation& operation) {
  return (!operation.guard.empty() && operation.guard != "PT") || operation.has("DIV") ||
         operation.has("CONV") || operation.operands.find(',') != std::string_view::npos ||
         (operation.opcode == "EXIT" && !operation.operands.empty());
}

bool falls_through(const Operation& operation) {
  constexpr std::string_view kEnds[] = {"BRA", "BRX", "BRXU", "JMP", "JMX", "JMXU", "RET", "EXIT"};
  const bool ends = operation.work == Work::kControl &&
                    std::ranges::find(kEnds, operation.opcode) != std::end(kEnds);
  return !ends || is_conditional(operation);
}

}  // namespace

Links::Links(size_t instruction_count, std::span<const std::pair<Index, Index>> pairs)
    : starts_(instruction_count + 1), targets_(pairs.size()) {
  for (const auto& [from, to] : pairs) ++starts_[from];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  // Each list is filled from its end, which leaves `starts_` at the beginnings.
  for (size_t i = pairs.size(); i-- > 0;) targets_[--starts_[pairs[i].first]] = pairs[i].second;
}

Flow::Flow(const Function& function, std::span<const Operation> operations)
    : callees_(operations.size(), kNone) {
  find_routines(function, operations);
  Pairs edges;
  Pairs calls;
  Pairs returns;
  std::vector<bool> reached(size());
  for (std::vector<Index> pending = entries_; !pending.empty();) {
    const Index at = pending.back();
    pending.pop_back();
    if (reached[at]) continue;
    reached[at] = true;
    const Operation& operation = operations[at];
    const auto lead_to = [&](Index next) {
      edges.emplace_back(at, next);
      pending.push_back(next);
    };
    if (at + 1 < size() && falls_through(operation)) lead_to(at + 1);
    if (operation.opcode == "RET") returns.emplace_back(entry_of(at), at);
    const std::vector<Index> targets = jump_targets(operation, size());
    for (const Index target : targets) {
      const bool call = operation.opcode == "CALL" && entry_of(target) == target;
      branches_.push_back({at * kInstructionBytes, target * kInstructionBytes,
                           is_conditional(operation) || targets.size() > 1, call});
      if (call) {
        callees_[at] = target;
        calls.emplace_back(target, at);
      } else {
        lead_to(target);
      }
    }
  }
  std::ranges::sort(branches_, {}, [](const Branch& one) { return std::tie(one.from, one.to); });
  successors_ = Links(size(), edges);
  for (auto& [from, to] : edges) std::swap(from, to);
  predecessors_ = Links(size(), edges);
  calls_ = Links(size(), calls);
  returns_ = Links(size(), returns);
}

// A CALL with a condition does not mark a routine: on sm_80 that is also how long loops are left.
void Flow::find_routines(const Function& function, std::span<const Operation> operations) {
  for (Index at = 0; at < size(); ++at) {
    const std::string& routine = function.instructions[at].routine;
    if (at == 0 || (!routine.empty() && routine != function.instructions[at - 1].routine)) {
      entries_.push_back(at);
    }
    if (operations[at].opcode != "CALL" || is_conditional(operations[at])) continue;
    for (const Index target : jump_targets(operations[at], size())) entries_.push_back(target);
  }
  std::ranges::sort(entries_);
  entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
}

Index Flow::entry_of(Index at) const { return *std::prev(std::ranges::upper_bound(entries_, at)); }

bool Flow::starts_block(Index at) const {
  const std::span<const Index> before = predecessors(at);
  return before.size() != 1 || before[0] + 1 != at || successors(before[0]).size() != 1;
}

}  // namespace pcsample
