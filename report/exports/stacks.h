// An analysis as call stacks with whole-number costs, which is what other profilers' formats hold.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"

namespace pcsample {

// Of a deeper inline stack, the outermost frames and the innermost one are kept.
inline constexpr uint32_t kDeepestStack = 128;

// A function at one of its lines. Only a kernel's own frames have no caller.
struct StackFrame {
  Index caller = kNone;  // an earlier one of KernelStacks::frames
  std::string_view function;
  Index file = kNone;
  uint32_t line = 0;  // 0 with no file
};

// Of one instruction and one stall reason.
struct StackCost {
  Index frame = 0;  // the innermost
  uint32_t offset = 0;
  Index stall = 0;
  uint64_t samples = 0;
  uint64_t not_issued = 0;
};

struct KernelStacks {
  const Function& kernel;
  std::vector<StackFrame> frames;
  std::vector<StackCost> costs;  // those of one instruction are adjacent
};

// Costliest first. The costs add up to the analysis's total, rounded, and those of each kernel and
// each ranked line are within one sample of its own.
void for_each_kernel(const Analysis& analysis,
                     const std::function<void(const KernelStacks&)>& visit);

// A profile's text as exports hold it: printable, and of bounded length.
std::string export_text(std::string_view bytes);

// What the analysis lacks or leaves out, for a format's comment field.
std::vector<std::string> export_comments(const Analysis& analysis);

}  // namespace pcsample
