#include "report/exports/stacks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "report/text.h"

namespace pcsample {
namespace {

constexpr size_t kLongestText = 4096;  // which no real path exceeds

// Rounds a series so that every run of its terms is off by less than one.
class Rounder {
 public:
  uint64_t next(double value) {
    constexpr double kLargest = 0x1p62;
    if (value > 0) exact_ = std::min(exact_ + value, kLargest);
    const auto rounded = static_cast<uint64_t>(std::llround(exact_));
    return rounded - std::exchange(given_, rounded);
  }

 private:
  double exact_ = 0;
  uint64_t given_ = 0;
};

// Each frame's caller, skipping those that would make a stack too deep.
std::vector<Index> bounded_callers(const Code& code) {
  std::vector<Index> callers;
  std::vector<uint32_t> depths;
  for (const Frame& frame : code.frames) {
    const bool full = frame.caller != kNone && depths[frame.caller] == kDeepestStack;
    const Index caller = full ? callers[frame.caller] : frame.caller;
    callers.push_back(caller);
    depths.push_back(caller == kNone ? 1 : depths[caller] + 1);
  }
  return callers;
}

// Adds to a kernel's frames as its instructions need them.
class FrameTree {
 public:
  FrameTree(const Code& code, const std::vector<Index>& callers, KernelStacks& stacks)
      : code_(code), callers_(callers), stacks_(stacks) {}

  // `frame` is one of Code::frames, or kNone for code with no line.
  Index find(std::string_view routine, Index frame) {
    const auto known = known_.find({routine, frame});
    if (known != known_.end()) return known->second;
    StackFrame made{.function = stacks_.kernel.short_name};
    if (frame != kNone && callers_[frame] != kNone) {
      const std::string& inlined = code_.frames[frame].function;
      made = {find(routine, callers_[frame]), inlined};
      if (inlined.empty()) made.function = "[inlined]";
    } else if (!routine.empty()) {
      made = {find({}, kNone), routine};
    }
    if (frame != kNone) {
      made.file = code_.frames[frame].file;
      made.line = code_.frames[frame].line;
    }
    stacks_.frames.push_back(made);
    return known_[{routine, frame}] = stacks_.frames.size() - 1;
  }

 private:
  const Code& code_;
  const std::vector<Index>& callers_;
  KernelStacks& stacks_;
  std::map<std::pair<std::string_view, Index>, Index> known_;
};

}  // namespace

void for_each_kernel(const Analysis& analysis,
                     const std::function<void(const KernelStacks&)>& visit) {
  const Code& code = analysis.profile.code;
  const std::vector<Index> callers = bounded_callers(code);
  std::vector<Rows<InstructionRow>> by_kernel = instructions_by_kernel(analysis);
  Rounder samples;
  Rounder not_issued;
  for (const KernelRow& ranked : analysis.kernels) {
    const Function& kernel = code.functions[ranked.kernel];
    Rows<InstructionRow>& rows = by_kernel[ranked.kernel];
    // A line's rounding errors cancel only if its instructions come together.
    std::ranges::sort(rows, {}, [&](const InstructionRow& row) {
      return std::pair(place_of(code, instruction_at(kernel, row.offset)), row.offset);
    });
    KernelStacks stacks{kernel};
    FrameTree tree(code, callers, stacks);
    for (const InstructionRow& row : rows) {
      const Instruction& instruction = instruction_at(kernel, row.offset);
      for (const auto& [stall, counts] : row.cost.stalls) {
        StackCost cost{0, row.offset, stall, samples.next(counts.weighted),
                       not_issued.next(counts.weighted_not_issued)};
        if (cost.samples == 0 && cost.not_issued == 0) continue;
        cost.frame = tree.find(instruction.routine, instruction.frame);
        stacks.costs.push_back(cost);
      }
    }
    visit(stacks);
  }
}

std::string export_text(std::string_view bytes) { return printable(bytes, kLongestText); }

std::vector<std::string> export_comments(const Analysis& analysis) {
  std::vector<std::string> comments;
  for (const Notice& notice : analysis.health.notices) {
    comments.push_back((notice.level == Notice::Level::kLoss ? "Loss: " : "Note: ") +
                       export_text(notice.text));
  }
  return comments;
}

}  // namespace pcsample
