// The problems that advice can name, and the words that are the same wherever they are found.
#pragma once

#include <cstdint>
#include <string_view>

namespace pcsample {

enum class Problem : uint8_t {
  kLoadLatency,
  kCopyLatency,
  kRegisterSpills,
  kLocalArray,
  kBankConflicts,
  kUncoalescedAccess,
  kNarrowAccess,
  kAtomics,
  kBarrierImbalance,
  kSlowDivision,
  kAccidentalFp64,
  kScarceFp64,
  kDependentChain,
  kInstructionFetch,
};

// What mending a problem removes. A stall during which another warp issued cost nothing, unless the
// stalled instruction itself goes.
enum class Saving : uint8_t { kIdleSamples, kAllSamples };

struct ProblemText {
  std::string_view id;  // scripts depend on these, so they never change
  std::string_view title;
  Saving saving;
  std::string_view samples;  // follows "N% of the kernel's samples"
  std::string_view remedy;
};

ProblemText describe(Problem problem);

}  // namespace pcsample
