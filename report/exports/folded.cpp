// Folded stacks, for flame graphs: a line for each stack, its frames joined by `;`, then its cost.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/exports/stacks.h"
#include "report/formats.h"
#include "report/words.h"

namespace pcsample {
namespace {

std::string frame_text(std::string_view bytes) {
  std::string text = export_text(bytes);
  std::ranges::replace(text, ';', ',');
  return text;
}

// The kernel is a frame of its own, so that its lines stand on it.
std::string label(const Code& code, const StackFrame& frame) {
  std::string function = frame_text(frame.function);
  if (frame.file == kNone) return function;
  return function + (frame.caller == kNone ? ';' : ' ') +
         frame_text(place_label(code, {frame.file, frame.line}));
}

}  // namespace

void write_folded(std::ostream& out, const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  // Readers take a stack that ends in a number for one with two costs, hence the brackets.
  std::vector<std::string> leaves;
  for (const std::string& stall : profile.stalls) leaves.push_back("[" + frame_text(stall) + "]");

  for_each_kernel(analysis, [&](const KernelStacks& stacks) {
    std::vector<std::string> labels;
    for (const StackFrame& frame : stacks.frames) labels.push_back(label(profile.code, frame));
    std::map<std::pair<Index, Index>, uint64_t> totals;
    for (const StackCost& cost : stacks.costs) totals[{cost.frame, cost.stall}] += cost.samples;
    for (const auto& [key, samples] : totals) {
      if (samples == 0) continue;
      std::vector<std::string_view> stack{leaves[key.second]};
      for (Index at = key.first; at != kNone; at = stacks.frames[at].caller) {
        stack.push_back(labels[at]);
      }
      out << fmt::format("{} {}\n", fmt::join(stack.rbegin(), stack.rend(), ";"), samples);
    }
  });
}

}  // namespace pcsample
