// The advice for the compiled kernels of kernels/pairs, with samples from a crude model of one
// warp. The model is the same for the slow and the fixed kernel, so only their code can tell them
// apart. It shows that the rules read real SASS; only the GPU test shows what real samples lead to.

#include <array>

#include "analysis/causes/sass.h"
#include "tests/causes/placed.h"

namespace pcsample::test {
namespace {

// Innermost loops run often, and unrolled loops more so than their remainders.
std::vector<uint64_t> guess_runs(const Function& function, const Explanation& explanation) {
  const std::vector<Loop>& loops = explanation.loops;
  std::vector<uint64_t> runs(function.instructions.size(), 1);
  for (Index i = 0; i < loops.size(); ++i) {
    if (std::ranges::find(loops, i, &Loop::parent) != loops.end()) continue;
    const uint64_t size = loops[i].instruction_count;
    std::fill(&runs[loops[i].first / kInstructionBytes],
              &runs[loops[i].last / kInstructionBytes] + 1, size * size * size);
  }
  uint64_t calls = 0;
  for (const Branch& branch : explanation.branches) {
    if (branch.call) calls += runs[branch.from / kInstructionBytes];
  }
  for (size_t at = 0; at < runs.size(); ++at) {
    if (!function.instructions[at].routine.empty()) runs[at] = calls;
  }
  return runs;
}

// Goes through the code once, in its order, keeping the time at which each scoreboard is free.
void model_warp(Profile& profile, Index kernel) {
  constexpr uint64_t kGlobalCycles = 400;
  constexpr uint64_t kSharedCycles = 200;
  constexpr uint64_t kQueueCycles = 100;
  constexpr uint64_t kOtherCycles = 20;
  const Function& function = profile.code.functions[kernel];
  const std::vector<uint64_t> runs = guess_runs(function, explain_placed(profile, kernel));
  const std::vector<Control> controls = MachineCodes(profile).of(kernel).controls;
  struct Pending {
    uint64_t free_at = 0;
    bool global = false;
  };
  std::array<Pending, kScoreboards> scoreboards{};
  uint64_t now = 0;
  for (Index at = 0; at < controls.size(); ++at) {
    const auto spend = [&](const std::string& reason, uint64_t cycles) {
      place(profile, kernel, at, reason, cycles * runs[at]);
      now += cycles;
    };
    const Work work = parse_operation(function.instructions[at].sass).work;
    if (at > 0 && controls[at - 1].stall_cycles > 0)
      spend("wait", controls[at - 1].stall_cycles - 1);
    for (unsigned i = 0; i < kScoreboards; ++i) {
      const auto [free_at, global] = scoreboards[i];
      if ((controls[at].waits >> i & 1) == 0 || free_at <= now) continue;
      spend(global ? "long_scoreboard" : "short_scoreboard", free_at - now);
    }
    if (work == Work::kGlobalStore || work == Work::kLocalStore || work == Work::kAtomic) {
      spend("lg_throttle", kQueueCycles);
    }
    spend("selected", 1);
    const uint64_t other_cycles = work == Work::kShared ? kSharedCycles : kOtherCycles;
    for (unsigned i = 0; i < kScoreboards; ++i) {
      if ((controls[at].until_done >> i & 1) == 0) continue;
      scoreboards[i] = {now + (waits_long(work) ? kGlobalCycles : other_cycles), waits_long(work)};
    }
  }
}

// No code tells that warps are uneven, so three more are made to wait after the marked barrier.
void model_idle_warps(Profile& profile, Index kernel) {
  uint64_t working = 0;
  for (const Sample& sample : profile.samples) working += sample.counts.raw;
  const std::vector<Instruction>& instructions = profile.code.functions[kernel].instructions;
  for (Index at = 0; at < instructions.size(); ++at) {
    if (parse_operation(instructions[at].sass).work == Work::kBarrier &&
        text_at(profile, place_of(profile.code, instructions[at])).ends_with("barrier-imbalance")) {
      place(profile, kernel, at + 1, "barrier", 3 * working);
    }
  }
}

class CompiledPairs : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Causes, CompiledPairs, testing::Values("sm_75", "sm_90", "sm_120"));

TEST_P(CompiledPairs, GetThePlantedAdviceOnlyBeforeTheFix) {
  Profile profile = compiled_profile(std::string("pairs.") + GetParam());
  const auto explain = [&](const std::string& name) {
    const Index kernel = kernel_named(profile, name);
    profile.samples.clear();
    model_warp(profile, kernel);
    model_idle_warps(profile, kernel);
    return explain_placed(profile, kernel);
  };
  for (const PlantedPair& pair : planted_pairs()) {
    SCOPED_TRACE(pair.name);
    expect_advice_only_before_the_fix(profile, pair, explain(pair.name + "_slow"),
                                      explain(pair.name + "_fixed"));
  }
  EXPECT_THAT(explain("tile_rows_slow").advice.at(0).evidence, testing::HasSubstr("32-way"));
}

}  // namespace
}  // namespace pcsample::test
