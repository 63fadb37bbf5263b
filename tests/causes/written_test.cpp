// Causes and advice for code that the tests write: rare shapes, huge ones, and nonsense.

#include <fmt/format.h>

#include <random>
#include <set>

#include "analysis/causes/advice.h"
#include "analysis/causes/blame.h"
#include "tests/causes/placed.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

constexpr Control kSets{.until_done = 1};
constexpr Control kWaits{.waits = 1};

class Written : public testing::Test {
 protected:
  Written() { profile.code.functions.resize(1); }

  Index add(const std::string& sass, Control control = {}, const std::string& routine = "") {
    profile.code.functions[0].instructions.push_back({sass, routine});
    controls.push_back(control);
    return next() - 1;
  }
  Index next() const { return static_cast<Index>(controls.size()); }
  static std::string to(const std::string& start, Index target) {
    return fmt::format("{} {:#x}", start, target * kInstructionBytes);
  }
  void stall(Index at, const std::string& reason, uint64_t count) {
    place(profile, 0, at, reason, count);
  }

  // There is no cubin to give the controls, so blame and advice are asked for directly. Advice is
  // for the samples where they are.
  Explanation explain() const {
    Explanation explanation = explain_placed(profile, 0);
    const Analysis analysis = analyze(profile);
    const Rows<InstructionRow> rows(analysis.instructions.begin(), analysis.instructions.end());
    const Kernel kernel(analysis, 0, rows, controls);
    explanation.blames = assign_blame(kernel);
    if (!rows.empty()) explanation.advice = advise(kernel, {}, analysis.instructions);
    return explanation;
  }

  // Raw samples by cause.
  std::map<Index, uint64_t> blamed() const {
    std::map<Index, uint64_t> causes;
    for (const Blame& one : explain().blames)
      causes[one.cause / kInstructionBytes] += one.counts.raw;
    return causes;
  }

  Profile profile = empty_profile();
  std::vector<Control> controls;
};

TEST_F(Written, TheReasonPicksAmongTheSetters) {
  const Index global = add("LDG.E R0, [R2]", kSets);
  const Index shared = add("LDS R1, [R3]", kSets);
  const Index use = add("FADD R0, R0, R1", kWaits);
  stall(use, "long_scoreboard", 70);
  stall(use, "short_scoreboard", 30);
  stall(use, "wait", 5);
  EXPECT_THAT(blamed(), ElementsAre(Pair(global, 70), Pair(shared, 30)));
}

TEST_F(Written, AnEarlierWaitClearsWhatCameBeforeIt) {
  add("LDG.E R0, [R2]", kSets);
  const Index second = add("LDG.E R0, [R0]", {.until_done = 1, .waits = 1});
  add("LDG.E R5, [R2]", {.until_done = 2});
  stall(add("FADD R0, R0, R0", kWaits), "long_scoreboard", 10);
  stall(add("FADD R0, R0, R0", kWaits), "long_scoreboard", 7);
  EXPECT_THAT(blamed(), ElementsAre(Pair(second, 10)));
}

TEST_F(Written, BranchesShareTheBlameByHowOftenTheyRun) {
  add(to("@P0 BRA", 3));
  const Index often = add("LDG.E R0, [R2]", kSets);
  stall(often, "selected", 90);
  stall(add(to("BRA", 5)), "selected", 90);
  const Index seldom = add("LDG.E R0, [R4]", kSets);
  stall(seldom, "selected", 10);
  stall(add("NOP"), "selected", 10);
  const Index use = add("FADD R0, R0, R0", kWaits);
  stall(use, "selected", 100);
  stall(use, "long_scoreboard", 1000);
  EXPECT_THAT(blamed(), ElementsAre(Pair(often, 900), Pair(seldom, 100)));
}

TEST_F(Written, APathThroughARoutineReturnsToItsOwnCall) {
  const Index before = add("LDG.E R0, [R2]", kSets);
  add(to("CALL.REL.NOINC", 6));
  stall(add("FADD R0, R0, R1", kWaits), "long_scoreboard", 100);
  add("LDG.E R0, [R4]", kSets);
  add(to("CALL.REL.NOINC", 6));
  add("EXIT");
  const Index inside = add("LDG.E R1, [R6]", kSets, "callee");
  add("RET.REL.NODEC R8 0x0", {}, "callee");
  EXPECT_THAT(blamed(), ElementsAre(testing::Key(before), testing::Key(inside)));
}

TEST_F(Written, AConditionalCallWithinTheKernelIsAJump) {
  add("NOP");
  add(to("@P0 CALL.REL.NOINC", 3));
  add(to("BRA", 0));
  add("EXIT");
  add(to("BRA", 4));
  const Explanation explanation = explain();
  ASSERT_EQ(explanation.branches.size(), 2);
  EXPECT_TRUE(explanation.branches[0].conditional && !explanation.branches[0].call);
  ASSERT_EQ(explanation.loops.size(), 1);
  EXPECT_EQ(explanation.loops[0].instruction_count, 3);
}

TEST_F(Written, AdviceIsRankedByWhatItCouldRemove) {
  add("NOP");
  stall(add("REDG.E.ADD [R2], R0"), "lg_throttle", 2000);
  stall(add("FADD R0, R0, R0"), "no_instructions", 3000);
  stall(add("BAR.SYNC 0x0"), "barrier", 200);
  stall(add("LDG.E R0, [R2]"), "long_scoreboard", 5000);
  Counts& hidden = profile.samples.back().counts;
  hidden.weighted_not_issued = static_cast<double>(hidden.raw_not_issued = 1000);
  add(to("@P0 BRA", 1));
  const Explanation explanation = explain();
  ASSERT_THAT(advice_ids(explanation), ElementsAre("instruction-fetch", "atomics", "load-latency"));
  EXPECT_THAT(explanation.advice[0].evidence, HasSubstr("80 bytes of code"));
}

TEST_F(Written, FetchesInAFirstLaunchAreNotTakenForThoseOfTheRest) {
  stall(add("FADD R0, R0, R1"), "no_instructions", 1000);
  profile.spreads = {{.windows = 2}};
  EXPECT_THAT(advice_ids(explain()), ElementsAre("instruction-fetch"));
  profile.spreads = {{.windows = 1, .guessed = 900}};
  EXPECT_THAT(explain().advice, IsEmpty());
}

TEST_F(Written, AFewSamplesGiveNoAdvice) {
  stall(add("LDG.E R0, [R2]"), "long_scoreboard", 9);
  EXPECT_THAT(explain().advice, IsEmpty());
  stall(0, "long_scoreboard", 90);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("load-latency"));
}

TEST_F(Written, SharedMemoryThatIsKeptBusyHasNoConflicts) {
  const Index load = add("LDS R0, [R2]");
  stall(load, "selected", 100);
  stall(load, "mio_throttle", 10'000);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("bank-conflicts"));
  // With many warps, each waits as long while the SM makes an access in nearly every cycle.
  Counts& waits = profile.samples.back().counts;
  waits.weighted_not_issued = static_cast<double>(waits.raw_not_issued = 7700);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("narrow-access"));
}

TEST_F(Written, AFullQueueIsPutDownToTheConflictsThatFillIt) {
  stall(add("S2R R0, SR_TID.X"), "mio_throttle", 5000);
  add("SHF.L.U32 R1, R0, 0x2, RZ");
  add("SHF.L.U32 R2, R0, 0x7, RZ");
  stall(add("STS [R1], R0"), "mio_throttle", 4000);
  const Index conflicted = add("LDS R3, [R2]");
  stall(conflicted, "mio_throttle", 1000);
  const Explanation explanation = explain();
  ASSERT_THAT(advice_ids(explanation), ElementsAre("bank-conflicts"));
  EXPECT_EQ(explanation.advice[0].offset, conflicted * kInstructionBytes);
  EXPECT_EQ(explanation.advice[0].counts.raw, 10'000);
}

TEST_F(Written, AnArrayOfTriplesIsUncoalescedButOneOfPairsIsNot) {
  add("S2R R0, SR_TID.X");
  const Index address = add("IMAD.WIDE R2, R0, 0x18, c[0x0][0x168]");
  stall(add("LDG.E.64 R4, [R2.64]"), "long_scoreboard", 1000);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("uncoalesced-access"));
  profile.code.functions[0].instructions[address].sass = "IMAD.WIDE R2, R0, 0x10, c[0x0][0x168]";
  EXPECT_THAT(advice_ids(explain()), ElementsAre("load-latency"));
}

TEST_F(Written, DoublesThatWaitInTheTextureQueueAreShortOfUnits) {
  const Index conversion = add("I2F.F64.U16 R2, R4");
  stall(add("DADD R6, R2, R2"), "short_scoreboard", 1000);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("dependent-chain"));
  stall(conversion, "tex_throttle", 4000);
  EXPECT_THAT(advice_ids(explain()), ElementsAre("scarce-fp64"));
}

// Each of these takes minutes if the work is quadratic.
constexpr Index kHuge = 200'000;

TEST_F(Written, ManyConditionalUsesOfOneLoadAreTracedAsFarAsIsAffordable) {
  const Index load = add("LDG.E R0, [R2]", kSets);
  while (next() < kHuge) {
    add(to("@P0 BRA", next() + 2));
    stall(add("FADD R1, R1, R0", kWaits), "long_scoreboard", 1);
  }
  stall(add("FADD R1, R1, R0", kWaits), "long_scoreboard", kHuge);
  EXPECT_THAT(blamed(), ElementsAre(Pair(load, testing::Gt(kHuge))));
}

TEST_F(Written, LoopsMayNestAsDeepAsTheKernelIsLong) {
  while (next() < kHuge / 2) stall(add("NOP"), "selected", 1);
  while (next() < kHuge) add(to("@P0 BRA", kHuge - 1 - next()));
  const std::vector<Loop> loops = explain().loops;
  ASSERT_EQ(loops.size(), kHuge / 2);
  EXPECT_EQ(loops.front().cost.counts.raw, kHuge / 2);
  EXPECT_EQ(loops.back().depth, kHuge / 2 - 1);
}

// The definition, followed forwards: from each setter along every path up to a wait.
std::set<std::pair<Index, Index>> waits_and_setters(const std::vector<Control>& controls,
                                                    const std::vector<Index>& targets) {
  std::set<std::pair<Index, Index>> pairs;
  for (Index setter = 0; setter < controls.size(); ++setter) {
    if (controls[setter].until_done == 0) continue;
    std::set<Index> seen;
    for (std::vector<Index> pending{setter + 1}; !pending.empty();) {
      const Index at = pending.back();
      pending.pop_back();
      if (at >= controls.size() || !seen.insert(at).second) continue;
      if ((controls[at].waits & controls[setter].until_done) != 0) {
        pairs.emplace(at, setter);
      } else {
        pending.insert(pending.end(), {at + 1, targets[at]});
      }
    }
  }
  return pairs;
}

TEST_F(Written, InRandomCodeExactlyTheSettersSinceTheLastWaitAreBlamed) {
  constexpr Index kLength = 60;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    profile.code.functions[0] = {};
    profile.samples.clear();
    controls.clear();
    std::vector<Index> targets(kLength, kNone);
    while (next() < kLength) {
      Control control{.waits = static_cast<uint8_t>(random() % 4 == 0 ? random() % 8 : 0)};
      const bool branches = random() % 3 == 0;
      if (branches) targets[next()] = random() % kLength;
      if (!branches) control.until_done = 1 << random() % 3;
      stall(add(branches ? to("@P0 BRA", targets[next()]) : "LDG.E R0, [R2]", control),
            "long_scoreboard", 7);
    }
    std::set<std::pair<Index, Index>> found;
    std::map<uint32_t, uint64_t> shared_out;
    for (const Blame& blame : explain().blames) {
      found.emplace(blame.waiter / kInstructionBytes, blame.cause / kInstructionBytes);
      shared_out[blame.waiter] += blame.counts.raw;
      EXPECT_LE(blame.counts.raw_not_issued, blame.counts.raw);
    }
    ASSERT_EQ(found, waits_and_setters(controls, targets));
    EXPECT_THAT(shared_out, testing::Each(Pair(testing::_, 7)));
  }
}

TEST_F(Written, ShreddedSassIsSurvived) {
  const std::vector<std::string> starts = {"",
                                           "@",
                                           "@!P0 BRA ",
                                           "BRA ",
                                           "CALL.REL ",
                                           "RET ",
                                           "BRX R4 (*\"BRANCH_TARGETS ",
                                           "EXIT",
                                           "DEPBAR.LE SB0, ",
                                           "LDGDEPBAR",
                                           "LDS.128 R255, [",
                                           "STG.E.U8 [",
                                           "IMAD.WIDE R2, ",
                                           "FCHK ",
                                           "LEA UR127, ",
                                           "LOP3.LUT R2, ",
                                           "SHF.R.U32.HI R2, ",
                                           "S2R R2, SR_TID.X",
                                           "BAR",
                                           "HFMA2 R2, "};
  const std::vector<std::string> pieces = {"0x0", "0x40", "0xffffffff", "-0x80000000", "0x", ", ",
                                           "R2",  "RZ",   "-",          "+",           "]",  "[",
                                           "{",   "0xc0", "R",          "\xff"};
  const std::vector<std::string> reasons = {
      "long_scoreboard", "short_scoreboard", "barrier", "drain", "wait", "selected", "lg_throttle"};
  std::mt19937 random(2);
  const auto any = [&](const auto& list) { return list[random() % list.size()]; };
  const auto bits = [&] { return static_cast<uint8_t>(random() % 64); };
  while (next() < 5000) {
    std::string sass = any(starts);
    for (size_t i = random() % 6; i > 0; --i) sass += any(pieces);
    stall(add(sass, {bits(), bits(), bits(), bits()}, random() % 9 == 0 ? "__cuda_div" : ""),
          any(reasons), 3);
  }
  stall(next() + 7, "long_scoreboard", 3);
  const std::vector<Blame> blames = explain().blames;
  ASSERT_FALSE(blames.empty());
  EXPECT_LT(std::ranges::max(blames, {}, &Blame::cause).cause, next() * kInstructionBytes);
}

}  // namespace
}  // namespace pcsample::test
