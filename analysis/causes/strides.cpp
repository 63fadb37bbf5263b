#include "analysis/causes/strides.h"

#include <map>
#include <optional>

namespace pcsample {
namespace {

constexpr size_t kMostBranches = 8192;
constexpr int kMostPasses = 12;

// Carries the registers along the code in its order. What they hold at each branch target is kept
// and only ever weakened, so passes come to an end.
class Passes {
 public:
  Passes(const Flow& flow, std::span<const Operation> operations)
      : flow_(flow), operations_(operations), addresses_(flow.size()) {
    for (const Index entry : flow.entries()) at_targets_[entry];
    Registers scratch;
    for (size_t at = flow.entries().size() > 1 ? flow.entries()[1] : flow.size(); at < flow.size();
         ++at) {
      written_by_routines_ |= scratch.run(operations[at]);
    }
  }

  // Returns whether another pass would change nothing.
  bool run() {
    bool settled = true;
    std::optional<Registers> registers;  // none where the last instruction does not lead on
    for (Index at = 0; at < flow_.size(); ++at) {
      if (const auto target = at_targets_.find(at); target != at_targets_.end()) {
        if (registers) target->second.merge(*registers);
        registers = target->second;
      }
      if (!registers) continue;
      execute(at, *registers);
      bool leads_on = false;
      for (const Index next : flow_.successors(at)) {
        if (next == at + 1) {
          leads_on = true;
          continue;
        }
        const auto [target, added] = at_targets_.try_emplace(next, *registers);
        if ((added || target->second.merge(*registers)) && next <= at) settled = false;
      }
      if (!leads_on) registers.reset();
    }
    return settled;
  }

  const std::vector<LaneValue>& addresses() const { return addresses_; }

 private:
  void execute(Index at, Registers& registers) {
    const Operation& operation = operations_[at];
    if (!operation.address().empty()) addresses_[at] = registers.address(operation);
    registers.run(operation);
    if (flow_.callee(at) != kNone) {
      registers.forget(written_by_routines_);
    } else if (operation.opcode == "CALL" && flow_.successors(at).size() == 1) {
      registers = {};
    }
  }

  const Flow& flow_;
  std::span<const Operation> operations_;
  std::vector<LaneValue> addresses_;
  std::map<Index, Registers> at_targets_;
  Registers::Set written_by_routines_;
};

}  // namespace

std::vector<LaneValue> find_strides(const Flow& flow, std::span<const Operation> operations) {
  if (flow.branches().size() + flow.entries().size() <= kMostBranches) {
    Passes passes(flow, operations);
    for (int pass = 0; pass < kMostPasses; ++pass) {
      if (passes.run()) return passes.addresses();
    }
  }
  return std::vector<LaneValue>(flow.size());
}

}  // namespace pcsample
