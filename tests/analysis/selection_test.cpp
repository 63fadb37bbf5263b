// Reports on a part of a profile.

#include <gmock/gmock.h>

#include "analysis/analysis.h"
#include "base/error.h"
#include "store/history.h"
#include "store/tally.h"
#include "tests/analysis/small_profile.h"

namespace pcsample {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr int64_t kSecond = 1'000'000'000;
constexpr Index kGather = 1;

double total_of(const Profile& profile, const Selection& selection) {
  return analyze(profile, selection).total.counts.weighted;
}

std::string note_of(const Profile& profile, const Selection& selection) {
  return analyze(profile, selection).health.notices.back().text;
}

TEST(Selection, TakesKernelsByAnyNameAndSaysSo) {
  Profile profile = small_profile();
  profile.code.functions[kGather].short_name = "gather#2";
  for (const char* entry : {"gather", "ga*", "regex:^gath", "_Z6gatherPfPKf", "gather#2"}) {
    EXPECT_EQ(total_of(profile, {.kernels = {entry}}), 900) << entry;
  }
  EXPECT_EQ(total_of(profile, {.excluded_kernels = {"gather", "absent"}}), 100);
  EXPECT_EQ(note_of(profile, {.kernels = {"ga*"}}),
            "Counts and shares are limited to kernels ga*.");
  EXPECT_THAT(
      [&] {
        total_of(profile, {.kernels = {"fill", "gahter"}});
      },
      ThrowsMessage<Error>(HasSubstr("matches gahter; the nearest are gather")));
}

TEST(Selection, TakesStallsByReasonOrFamilyAndKeepsTheKernelsIssueRate) {
  const Profile profile = small_profile();
  EXPECT_EQ(total_of(profile, {.stalls = {"wait", "selected"}}), 400);
  const Analysis memory = analyze(profile, {.stalls = {"global_memory"}});
  EXPECT_EQ(memory.total.counts.weighted, 600);
  ASSERT_EQ(memory.kernels.size(), 1);
  EXPECT_DOUBLE_EQ(memory.kernels[0].evidence.ticks, 600.0 / 132);
  EXPECT_EQ(memory.kernels[0].issuing.warp_instructions,
            analyze(profile).kernels[0].issuing.warp_instructions);
  EXPECT_THAT(note_of(profile, {.stalls = {"barrier"}}), HasSubstr("No sample is left."));
  EXPECT_THAT([&] { total_of(profile, {.stalls = {"wiat"}}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("wiat is no"), HasSubstr("wait"))));
}

// A second for each list of samples, which are all of `gather`.
Profile timed_profile(const std::vector<std::vector<std::pair<uint32_t, Counts>>>& seconds) {
  Profile profile = small_profile();
  History history;
  Tally whole;
  for (int64_t begin_ns = 0; const auto& second : seconds) {
    std::vector<Sample> samples;
    for (const auto& [offset, counts] : second) {
      whole.add(samples.emplace_back(Sample{0, kGather, offset, kWait, counts}));
    }
    history.add(begin_ns, begin_ns + kSecond, samples);
    begin_ns += kSecond;
  }
  profile.samples = whole.samples();
  profile.slices = history.slices();
  return profile;
}

std::vector<std::pair<uint32_t, double>> instructions_of(const Profile& profile,
                                                         const Selection& selection) {
  std::vector<std::pair<uint32_t, double>> rows;
  for (const InstructionRow& row : analyze(profile, selection).instructions) {
    rows.emplace_back(row.offset, row.cost.counts.weighted);
  }
  return rows;
}

TEST(Selection, CutsAWarmUpOutOfAKernelsOwnInstructions) {
  Profile profile = timed_profile(
      {{{0, {90, 0, 90}}, {16, {10, 0, 10}}}, {{16, {30, 0, 30}}}, {{32, {20, 0, 20}}}});
  EXPECT_THAT(instructions_of(profile, {.from_s = 0.9}),
              ElementsAre(FieldsAre(16, 30), FieldsAre(32, 20)));
  EXPECT_THAT(instructions_of(profile, {.from_s = 1.2, .to_s = 1.9}),
              ElementsAre(FieldsAre(16, 30)));
  EXPECT_THAT(note_of(profile, {.from_s = 0.9}),
              AllOf(HasSubstr("from 1.00 to 3.00 s"), Not(HasSubstr("whole run"))));
  EXPECT_EQ(total_of(profile, {.from_s = 0}), 150);
  EXPECT_THAT([&] { total_of(profile, {.from_s = 5}); },
              ThrowsMessage<Error>(HasSubstr("from 0.00 to 3.00 s")));

  for (Slice& slice : profile.slices) slice.packed.clear();  // as in format 1
  EXPECT_DOUBLE_EQ(total_of(profile, {.from_s = 1}), 50);
  EXPECT_THAT(note_of(profile, {.from_s = 1}), HasSubstr("the whole run's pattern"));
}

TEST(Selection, GivesNoNegativeCountWhereAWindowTookBackAnEstimate) {
  const Profile profile = timed_profile(
      {{{0, {10, 0, 100}}}, {{0, {0, 0, -90}}, {16, {10, 0, 200}}}, {{16, {0, 0, 50}}}});
  EXPECT_THAT(instructions_of(profile, {.from_s = 1}), ElementsAre(FieldsAre(16, 160)));
  EXPECT_DOUBLE_EQ(total_of(profile, {.from_s = 2}), 50);
}

}  // namespace
}  // namespace pcsample
