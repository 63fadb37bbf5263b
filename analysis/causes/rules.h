// Decides which problem, if any, the samples that an instruction caused are a sign of.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/causes/kernel.h"
#include "analysis/causes/lane_value.h"
#include "analysis/causes/problems.h"

namespace pcsample {

// Instructions are given as positions in Function::instructions.
class Rules {
 public:
  // `caused` is what each of the kernel's instructions caused.
  Rules(const Kernel& kernel, std::span<const InstructionRow> caused);

  // The instruction to judge: `at`, unless it only queued behind another.
  Index culprit(Index at, std::string_view reason) const;
  std::optional<Problem> judge(Index at, std::string_view reason) const;

  LaneValue stride(Index at) const { return strides_[at]; }
  // Into how many turns a shared memory access is split, if its stride is known.
  std::optional<uint32_t> conflict_ways(Index at) const;

 private:
  Index find_queue_filler() const;
  std::optional<Problem> judge_global(Index at, std::string_view reason) const;
  std::optional<Problem> judge_shared(Index at, std::string_view reason) const;
  std::optional<Problem> judge_arithmetic(Index at, std::string_view reason) const;

  const Kernel& kernel_;
  std::vector<LaneValue> strides_;
  std::vector<bool> divides_;
  std::vector<bool> needless_fp64_;
  bool indexes_stack_;
  bool shared_looks_conflicted_;
  bool fp64_queues_;
  Index queue_filler_;
};

// Whether the instruction is in one of the compiler's routines for division or square roots.
bool in_division_routine(const Instruction& instruction);

}  // namespace pcsample
