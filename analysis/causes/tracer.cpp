#include "analysis/causes/tracer.h"

#include <algorithm>
#include <optional>

#include "symbolizer/text.h"

namespace pcsample {
namespace {

constexpr int64_t kStepsPerInstruction = 256;
constexpr int64_t kStepsPerSearch = 256;
// A scoreboard counts no higher.
constexpr uint32_t kMostUnfinished = 63;

// If the instruction waits on the scoreboard, how many of its setters may still be unfinished then.
// `DEPBAR.LE SB0, 0x2, {4,3}` allows two on scoreboard 0, and none on 4 and 3.
std::optional<uint32_t> left_unfinished(const Kernel& kernel, Index at, unsigned scoreboard) {
  if ((kernel.controls[at].waits >> scoreboard & 1) != 0) return 0;
  const Operation& operation = kernel.operations[at];
  if (operation.opcode != "DEPBAR") return std::nullopt;
  constexpr size_t kLongestOperands = 48;
  const std::string_view text = operation.operands.substr(0, kLongestOperands);
  const char digit = static_cast<char>('0' + scoreboard);
  if (text.find(digit, text.find('{')) != std::string_view::npos) return 0;
  const std::vector<std::string_view> operands = split(text, ',');
  if (operands.size() < 2 || operands[0] != std::string("SB") + digit) return std::nullopt;
  return std::clamp<int64_t>(parse_immediate(operands[1]).value_or(0), 0, kMostUnfinished);
}

}  // namespace

Tracer::Tracer(const Kernel& kernel)
    : kernel_(kernel),
      steps_left_(kStepsPerInstruction * static_cast<int64_t>(kernel.flow.size())),
      queued_in_(kernel.flow.size()) {}

void Tracer::enqueue(Step step, Index at) {
  if (std::exchange(queued_in_[at], search_number_) == search_number_) return;
  step.at = at;
  ++step.distance;
  queue_.push_back(step);
}

void Tracer::step_back(const Step& from) {
  const Flow& flow = kernel_.flow;
  const auto each = [&](std::span<const Index> positions, auto action) {
    for (const Index at : positions) {
      if (steps_left_ <= 0) return;
      --steps_left_;
      action(at);
    }
  };
  each(flow.predecessors(from.at), [&](Index before) {
    const Index callee = flow.callee(before);
    const auto returns = callee == kNone ? std::span<const Index>() : flow.returns_from(callee);
    // A routine is searched once. Further calls of it, and calls that may be skipped, are passed.
    if (returns.empty() || queued_in_[returns[0]] == search_number_ ||
        !kernel_.operations[before].guard.empty()) {
      enqueue(from, before);
    }
    Step inside = from;
    inside.call = before;
    each(returns, [&](Index last) { enqueue(inside, last); });
  });
  Step outside = from;
  outside.call = kNone;
  const bool caller_known = from.call != kNone && flow.callee(from.call) == from.at;
  each(caller_known ? std::span(&from.call, 1) : flow.calls_to(from.at),
       [&](Index call) { enqueue(outside, call); });
}

template <typename Visit>
void Tracer::search(Step start, std::vector<Suspect>& found, Visit visit) {
  ++search_number_;
  steps_left_ = std::max(steps_left_, kStepsPerSearch);
  queue_.clear();
  step_back(start);
  const size_t most = found.size() + kMostUnfinished;
  for (size_t next = 0; next < queue_.size() && found.size() < most; ++next) {
    Step step = queue_[next];
    if (visit(step)) step_back(step);
  }
}

void Tracer::add_setters(Index waiter, unsigned scoreboard, uint32_t let_run,
                         std::vector<Suspect>& found) {
  search({.at = waiter, .let_run = let_run, .unfinished = kMostUnfinished}, found, [&](Step& step) {
    const Control& control = kernel_.controls[step.at];
    const bool for_result = (control.until_done >> scoreboard & 1) != 0;
    if (for_result || (control.until_read >> scoreboard & 1) != 0) {
      // In a loop, what one round lets run is what a later round waits for.
      if (step.let_run == 0 || kernel_.nest.innermost[step.at] != kNone) {
        found.push_back({step.at, step.distance, !for_result});
      }
      if (step.let_run > 0) --step.let_run;
      --step.unfinished;
    }
    // An instruction waits before it sets.
    const std::optional<uint32_t> left = left_unfinished(kernel_, step.at, scoreboard);
    step.unfinished = std::min(step.unfinished, left.value_or(kMostUnfinished));
    return step.unfinished > 0;
  });
}

std::vector<Suspect> Tracer::setters(Index waiter) {
  std::vector<Suspect> found;
  for (unsigned scoreboard = 0; scoreboard < kScoreboards; ++scoreboard) {
    if (const std::optional<uint32_t> let_run = left_unfinished(kernel_, waiter, scoreboard)) {
      add_setters(waiter, scoreboard, *let_run, found);
    }
  }
  return found;
}

std::vector<Suspect> Tracer::latest(Index from, std::initializer_list<Work> kinds) {
  std::vector<Suspect> found;
  search({from}, found, [&](const Step& step) {
    const Operation& operation = kernel_.operations[step.at];
    if (std::ranges::find(kinds, operation.work) == kinds.end()) return true;
    found.push_back({step.at, step.distance});
    return false;
  });
  return found;
}

std::vector<Suspect> Tracer::copies(Index commit) {
  const std::string_view opcode = kernel_.operations[commit].opcode;
  const Work copy = opcode == "LDGDEPBAR" ? Work::kAsyncCopy : Work::kBulkCopy;
  std::vector<Suspect> found;
  search({commit}, found, [&](const Step& step) {
    const Operation& operation = kernel_.operations[step.at];
    // Bulk copies into shared memory end at an mbarrier, and are in no group.
    const bool ungrouped =
        operation.opcode == "UTMALDG" || operation.mnemonic.starts_with("UBLKCP.S");
    if (operation.work == copy && !ungrouped) found.push_back({step.at, step.distance});
    return operation.opcode != opcode;
  });
  return found;
}

}  // namespace pcsample
