#include "analysis/analysis.h"

#include <gmock/gmock.h>

#include "analysis/stalls.h"
#include "tests/analysis/small_profile.h"

namespace pcsample {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

// Each row's `key` with its weighted samples.
template <typename Row, typename Key>
std::vector<std::pair<Key, double>> weights(const std::vector<Row>& rows, Key Row::*key) {
  std::vector<std::pair<Key, double>> pairs;
  pairs.reserve(rows.size());
  for (const Row& row : rows) pairs.emplace_back(row.*key, row.cost.counts.weighted);
  return pairs;
}

TEST(Analysis, RanksEveryViewToTheSameTotal) {
  const Profile profile = small_profile();
  const Analysis analysis = analyze(profile);
  EXPECT_THAT(analysis.total.counts, FieldsAre(1000, 500, 1000, 500));
  EXPECT_THAT(weights(analysis.kernels, &KernelRow::kernel),
              ElementsAre(FieldsAre(1, 900), FieldsAre(0, 100)));
  EXPECT_THAT(weights(analysis.functions, &FunctionRow::routine),
              ElementsAre(FieldsAre("fetch", 700), FieldsAre("", 150), FieldsAre("", 100),
                          FieldsAre("rcp_slowpath", 50)));
  EXPECT_THAT(
      weights(analysis.instructions, &InstructionRow::offset),
      ElementsAre(FieldsAre(16, 700), FieldsAre(32, 150), FieldsAre(0, 100), FieldsAre(48, 50)));
  EXPECT_THAT(analysis.total.stalls,
              ElementsAre(FieldsAre(kLongScoreboard, FieldsAre(600, 300, 600, 300)),
                          FieldsAre(kSelected, FieldsAre(200, 100, 200, 100)),
                          FieldsAre(kWait, FieldsAre(200, 100, 200, 100))));
}

TEST(Analysis, ChargesTheUsersLineAndKeepsHelpersApart) {
  const Profile profile = small_profile();
  const Analysis analysis = analyze(profile);
  EXPECT_THAT(weights(analysis.lines, &LineRow::place),
              ElementsAre(FieldsAre(Place{0, 2}, 700), FieldsAre(Place{0, 6}, 150),
                          FieldsAre(Place{}, 100), FieldsAre(Place{kNone, 0, "rcp_slowpath"}, 50)));
  EXPECT_EQ(analysis.lines.front().cost.top_stall().stall, kLongScoreboard);
}

TEST(Analysis, ChargesInlinedCodeOnceToEachCallSite) {
  Profile profile = small_profile();
  // `fetch` now inlines itself, at its own line.
  profile.code.frames.push_back({0, 2, "fetch", 1});
  profile.code.functions[1].instructions[1] = {"LDG", "", 4, 4};
  const Analysis analysis = analyze(profile);
  EXPECT_THAT(
      weights(inclusive_lines(profile.code, {analysis.instructions.front()}), &LineRow::place),
      ElementsAre(FieldsAre(Place{0, 2}, 700), FieldsAre(Place{0, 5}, 700)));
}

TEST(Analysis, ChargesAFunctionWithAllThatRunsInsideIt) {
  const Profile profile = small_profile();
  const Analysis analysis = analyze(profile);
  EXPECT_THAT(
      weights(inclusive_functions(profile.code, instructions_by_kernel(analysis)[1]),
              &FunctionRow::routine),
      ElementsAre(FieldsAre("", 900), FieldsAre("fetch", 700), FieldsAre("rcp_slowpath", 50)));
}

TEST(Analysis, CountsSamplesOutsideTheKnownCode) {
  Profile profile = small_profile();
  profile.code.functions[0].instructions.clear();
  add_samples(profile, 1, 4096, kWait, 2000);
  const Analysis analysis = analyze(profile);
  EXPECT_EQ(analysis.total.counts.raw, 3000);
  EXPECT_EQ(analysis.instructions.front().offset, 4096);
  EXPECT_EQ(analysis.lines.front().place, Place{});
}

TEST(Analysis, ScalesContextsToTheSmallestPeriod) {
  Profile profile = small_profile();
  profile.contexts.push_back({.setup = {.period = 14}});
  add_samples(profile, 0, 0, kSelected, 100, 1);
  const Analysis analysis = analyze(profile);
  EXPECT_EQ(analysis.kernels.front().kernel, 0);
  EXPECT_THAT(analysis.kernels.front().cost.counts, FieldsAre(200, 100, 1700, 850));
}

TEST(Analysis, BreaksTiesInTheOrderOfTheCode) {
  Profile profile = small_profile();
  profile.samples.clear();
  for (const uint32_t offset : {32, 0, 16}) add_samples(profile, 1, offset, kWait, 5);
  EXPECT_THAT(weights(analyze(profile).instructions, &InstructionRow::offset),
              ElementsAre(FieldsAre(0, 5), FieldsAre(16, 5), FieldsAre(32, 5)));
}

TEST(Analysis, AcceptsAnEmptyProfile) {
  const Profile profile;
  const Analysis analysis = analyze(profile);
  EXPECT_THAT(analysis.kernels, IsEmpty());
  EXPECT_EQ(share(analysis.total.counts, analysis.total.counts), 0);
}

TEST(Stalls, GroupsReasonsAndShowsUnknownOnesAsTheyAre) {
  Cost cost;
  for (const Index stall : {0, 1, 2}) cost.add(stall, {.weighted = 10});
  const std::vector<std::string> names{"long_scoreboard", "lg_throttle", "brand_new"};
  EXPECT_THAT(weigh_families(cost, names), ElementsAre(20, 0, 0, 0, 0, 0, 0, 10));
  EXPECT_THAT(describe_stall("brand_new"), FieldsAre("brand_new", Family::kOther, "brand_new", ""));
}

}  // namespace
}  // namespace pcsample
