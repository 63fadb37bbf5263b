#include "analysis/causes/rules.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <tuple>

#include "analysis/causes/strides.h"

namespace pcsample {
namespace {

constexpr int64_t kSectorBytes = 32;  // the least that global memory moves
constexpr uint32_t kBankBytes = 4;
constexpr uint32_t kBanks = 32;

// An inline division lies around the instruction that gives it away.
constexpr Index kDivisionBefore = 4;
constexpr Index kDivisionAfter = 24;

bool is_arithmetic(Work work) {
  return work == Work::kOther || work == Work::kSpecialFunction || work == Work::kConversion ||
         work == Work::kFp64;
}

// Integer division starts with a conversion that rounds up, and float division checks its range.
std::vector<bool> find_divisions(const Kernel& kernel) {
  const std::vector<Instruction>& instructions = kernel.function.instructions;
  std::vector<bool> divides(instructions.size());
  for (Index at = 0; at < instructions.size(); ++at) {
    if (in_division_routine(instructions[at])) divides[at] = true;
    const Operation& operation = kernel.operations[at];
    const bool rounds_up = operation.opcode.ends_with("I2F") && operation.has("RP");
    if (!rounds_up && operation.opcode != "FCHK") continue;
    const size_t end = std::min<size_t>(at + kDivisionAfter, instructions.size());
    for (Index near = at - std::min(at, kDivisionBefore); near < end; ++near) {
      if (instructions[near].frame == instructions[at].frame &&
          is_arithmetic(kernel.operations[near].work)) {
        divides[near] = true;
      }
    }
  }
  return divides;
}

// Doubles are meant where they last: a sum that is narrowed after its loop is not an accident.
std::vector<bool> find_needless_fp64(const Kernel& kernel) {
  const auto widens = [](const Operation& one) { return one.mnemonic.starts_with("F2F.F64.F32"); };
  const auto narrows = [](const Operation& one) { return one.mnemonic.starts_with("F2F.F32.F64"); };
  std::set<Index> widening;
  std::set<Index> narrowing;
  for (Index at = 0; at < kernel.flow.size(); ++at) {
    if (widens(kernel.operations[at])) widening.insert(kernel.nest.innermost[at]);
    if (narrows(kernel.operations[at])) narrowing.insert(kernel.nest.innermost[at]);
  }
  std::vector<bool> needless(kernel.flow.size());
  for (Index at = 0; at < kernel.flow.size(); ++at) {
    const Operation& operation = kernel.operations[at];
    const Index loop = kernel.nest.innermost[at];
    needless[at] = (operation.work == Work::kFp64 || widens(operation) || narrows(operation)) &&
                   widening.contains(loop) && narrowing.contains(loop);
    // Where the unit is slow, the compiler paces its instructions with NOPs.
    if (operation.opcode == "NOP" && at > 0) needless[at] = needless[at - 1];
  }
  return needless;
}

bool uses_fp64_unit(const Operation& operation) {
  return operation.work == Work::kFp64 ||
         (operation.work == Work::kConversion && operation.has("F64"));
}

// Where an SM has only a couple of FP64 units, their instructions wait in the texture queue.
bool fp64_queues(const Kernel& kernel) {
  return std::ranges::any_of(kernel.rows, [&](const InstructionRow& row) {
    const size_t at = row.offset / kInstructionBytes;
    const auto queued = [&](const StallCost& part) {
      return kernel.analysis.profile.stalls[part.stall] == "tex_throttle";
    };
    return at < kernel.flow.size() && uses_fp64_unit(kernel.operations[at]) &&
           std::ranges::any_of(row.cost.stalls, queued);
  });
}

// Spills lie at fixed distances from the stack pointer.
bool indexes_stack(const Operation& operation) {
  if (operation.work != Work::kLocalLoad && operation.work != Work::kLocalStore) return false;
  const std::string_view address = operation.address();
  return address != "R1" && !address.starts_with("R1+0x") && !address.starts_with("R1+-0x");
}

// The matrix forms take the addresses of 16-byte rows.
uint32_t shared_bytes(const Operation& operation) {
  return operation.opcode.ends_with("SM") ? 16 : std::max(operation.access_bytes(), kBankBytes);
}

// For accesses whose addresses the code does not tell. Conflicts make each access slow, and keep
// the SM from making many: a kernel that is merely limited by shared memory has only the first
// sign.
bool shared_looks_conflicted(const Kernel& kernel, std::span<const InstructionRow> caused) {
  constexpr double kSlowAccessCycles = 48;  // about twice the latency without conflicts
  constexpr double kMostTurnsPerCycle = 0.5;
  double accesses = 0;
  double turns = 0;  // that they would take without conflicts, of which an SM has one a cycle
  for (Index at = 0; at < kernel.flow.size(); ++at) {
    if (kernel.operations[at].work != Work::kShared) continue;
    accesses += kernel.issues[at];
    turns += kernel.issues[at] * shared_bytes(kernel.operations[at]) / kBankBytes;
  }
  double samples = 0;
  for (const InstructionRow& row : caused) {
    const size_t at = row.offset / kInstructionBytes;
    if (at < kernel.flow.size() && kernel.operations[at].work == Work::kShared) {
      samples += row.cost.counts.weighted;
    }
  }
  const double issues = std::reduce(kernel.issues.begin(), kernel.issues.end());
  const double issues_per_cycle =
      kernel.analysis.row_of(kernel.index).issuing.utilization * kSchedulersPerSm;
  return samples >= kSlowAccessCycles * accesses &&
         turns * issues_per_cycle <= kMostTurnsPerCycle * issues;
}

}  // namespace

bool in_division_routine(const Instruction& instruction) {
  const std::string_view name = instruction.routine;
  const auto mentions = [&](std::string_view word) { return name.find(word) != name.npos; };
  return name.starts_with("__cuda_") &&
         (mentions("_div") || mentions("_rem") || mentions("rcp") || mentions("sqrt"));
}

Rules::Rules(const Kernel& kernel, std::span<const InstructionRow> caused)
    : kernel_(kernel),
      strides_(find_strides(kernel.flow, kernel.operations)),
      divides_(find_divisions(kernel)),
      needless_fp64_(find_needless_fp64(kernel)),
      indexes_stack_(std::ranges::any_of(kernel.operations, indexes_stack)),
      shared_looks_conflicted_(shared_looks_conflicted(kernel, caused)),
      fp64_queues_(fp64_queues(kernel)),
      queue_filler_(find_queue_filler()) {}

// The access with the most conflicts, if conflicts take most of the shared memory's turns.
Index Rules::find_queue_filler() const {
  Index worst = kNone;
  double most = 0;
  double excess = 0;  // of turns lost to conflicts over turns needed
  for (Index at = 0; at < kernel_.flow.size(); ++at) {
    if (kernel_.operations[at].work != Work::kShared) continue;
    const double needed = kernel_.frequency(at) * shared_bytes(kernel_.operations[at]);
    const double lost = needed * (conflict_ways(at).value_or(1) - 1);
    excess += lost - needed;
    if (lost > most) std::tie(most, worst) = std::pair(lost, at);
  }
  return excess > 0 ? worst : kNone;
}

// One queue serves shared memory, special registers and more, and whatever comes next finds it
// full.
Index Rules::culprit(Index at, std::string_view reason) const {
  if (reason != "mio_throttle" || queue_filler_ == kNone) return at;
  const bool conflicted = kernel_.operations[at].work == Work::kShared && conflict_ways(at) > 1U;
  return conflicted ? at : queue_filler_;
}

std::optional<uint32_t> Rules::conflict_ways(Index at) const {
  if (!strides_[at].step_known()) return std::nullopt;
  const int64_t width = shared_bytes(kernel_.operations[at]);
  const int64_t step = strides_[at].step();
  if (step == 0 || step % width != 0) return 1;
  return std::gcd(step / width, int64_t{kBanks} * kBankBytes / width);
}

std::optional<Problem> Rules::judge_global(Index at, std::string_view reason) const {
  const bool queues = reason == "lg_throttle";
  if (!queues && reason != "long_scoreboard" && reason != "drain") return std::nullopt;
  const Operation& operation = kernel_.operations[at];
  const LaneValue stride = strides_[at];
  const int64_t width = operation.access_bytes();
  const int64_t step = std::abs(stride.step());
  // Two thirds of each sector go to waste. Accesses of a byte or two are better told to widen.
  const int64_t wasteful_step = width < 4 ? kSectorBytes : 3 * width;
  if (stride.kind == LaneValue::Kind::kScaled || step >= wasteful_step) {
    return Problem::kUncoalescedAccess;
  }
  if (step > 0 && width < 4) return Problem::kNarrowAccess;
  if (!queues && operation.work == Work::kGlobalLoad) return Problem::kLoadLatency;
  if (reason == "drain") return std::nullopt;
  // What is left is the queue: a store holds its scoreboard only for as long as it is in there.
  if (!stride.step_known()) return Problem::kUncoalescedAccess;
  return width <= 4 ? std::optional(Problem::kNarrowAccess) : std::nullopt;
}

std::optional<Problem> Rules::judge_shared(Index at, std::string_view reason) const {
  const bool queues = reason == "mio_throttle";
  if (!queues && reason != "short_scoreboard") return std::nullopt;
  const std::optional<uint32_t> ways = conflict_ways(at);
  if (ways ? *ways > 1 : shared_looks_conflicted_) return Problem::kBankConflicts;
  const bool narrow = shared_bytes(kernel_.operations[at]) == kBankBytes;
  if (queues && narrow && !shared_looks_conflicted_) return Problem::kNarrowAccess;
  return std::nullopt;
}

// `wait` is sampled after the instruction that asked for the pause. Pauses after branches, memory
// accesses and matrix multiplies, and those of a cycle or two, are the pace of their units.
std::optional<Problem> Rules::judge_arithmetic(Index at, std::string_view reason) const {
  constexpr uint8_t kLeastResultCycles = 3;
  if (needless_fp64_[at]) return Problem::kAccidentalFp64;
  if (fp64_queues_ && uses_fp64_unit(kernel_.operations[at])) return Problem::kScarceFp64;
  if (reason == "short_scoreboard" && kernel_.operations[at].work != Work::kOther) {
    return Problem::kDependentChain;
  }
  if (reason != "wait" || kernel_.flow.starts_block(at)) return std::nullopt;
  const Operation& before = kernel_.operations[at - 1];
  const auto paced = [](const Operation& one) {
    return one.opcode.ends_with("MMA") || one.opcode == "NOP";
  };
  const bool for_result = is_arithmetic(before.work) && !paced(before) &&
                          !paced(kernel_.operations[at]) &&
                          kernel_.controls[at - 1].stall_cycles >= kLeastResultCycles;
  return for_result ? std::optional(Problem::kDependentChain) : std::nullopt;
}

std::optional<Problem> Rules::judge(Index at, std::string_view reason) const {
  const Work work = kernel_.operations[at].work;
  if (divides_[at]) return Problem::kSlowDivision;
  if (reason == "no_instructions") return Problem::kInstructionFetch;
  if (reason == "barrier") return Problem::kBarrierImbalance;
  if (is_arithmetic(work)) return judge_arithmetic(at, reason);
  const bool for_memory =
      reason.ends_with("_scoreboard") || reason.ends_with("_throttle") || reason == "drain";
  switch (work) {
    case Work::kGlobalLoad:
    case Work::kGlobalStore:
      return judge_global(at, reason);
    case Work::kShared:
      return judge_shared(at, reason);
    case Work::kLocalLoad:
      return indexes_stack(kernel_.operations[at]) ? Problem::kLocalArray
                                                   : Problem::kRegisterSpills;
    case Work::kLocalStore:  // an array is often filled at fixed places
      return indexes_stack_ ? Problem::kLocalArray : Problem::kRegisterSpills;
    case Work::kTexture:
      return reason == "long_scoreboard" ? std::optional(Problem::kLoadLatency) : std::nullopt;
    case Work::kAtomic:
    case Work::kSharedAtomic:
      return for_memory ? std::optional(Problem::kAtomics) : std::nullopt;
    case Work::kAsyncCopy:
    case Work::kBulkCopy:
      return reason == "long_scoreboard" ? std::optional(Problem::kCopyLatency) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace pcsample
