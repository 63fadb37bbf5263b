// The numbers behind the page's timeline, icicle and verdicts.
#include <gmock/gmock.h>

#include "analysis/views/diagnosis.h"
#include "analysis/views/icicle.h"
#include "analysis/views/timeline.h"
#include "tests/analysis/small_profile.h"

namespace pcsample {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

constexpr Index kFill = 0;
constexpr Index kGather = 1;
constexpr int64_t kSecond = 1'000'000'000;

void add_slice(Profile& profile, Index function, int64_t from_s, int64_t to_s, double weighted,
               Index context = 0) {
  profile.slices.push_back({context, function, from_s * kSecond, to_s * kSecond,
                            static_cast<uint64_t>(std::max(0.0, weighted)), weighted});
}

auto lane(Index kernel, auto... shares) {
  return FieldsAre(kernel, ElementsAre(DoubleEq(shares)...));
}

// Both kernels run in the first second, none in the next, and only `gather` in the third.
Profile sliced_profile() {
  Profile profile = small_profile();
  add_slice(profile, kFill, 0, 1, 100);
  add_slice(profile, kGather, 0, 1, 300);
  add_slice(profile, kGather, 2, 3, 600);
  return profile;
}

TEST(Timeline, SharesOutEachStretch) {
  const Profile profile = sliced_profile();
  const Timeline timeline = timeline_of(analyze(profile), 8);
  EXPECT_THAT(timeline.edges_ns, ElementsAre(0, kSecond, 2 * kSecond, 3 * kSecond));
  EXPECT_THAT(timeline.lanes, ElementsAre(lane(kGather, 0.75, 0, 1), lane(kFill, 0.25, 0, 0)));
  EXPECT_THAT(timeline_of(analyze(profile), 1).lanes[1], lane(kNone, 0.25, 0, 0));
}

TEST(Timeline, HonoursTheSelection) {
  const Profile profile = sliced_profile();
  const auto lanes = [&](const Selection& selection) {
    return timeline_of(analyze(profile, selection), 8).lanes;
  };
  EXPECT_THAT(lanes({.kernels = {"fill<float, 4>"}}), ElementsAre(lane(kFill, 1)));
  EXPECT_THAT(lanes({.from_s = 2}), ElementsAre(lane(kGather, 1)));
  // Each kernel has 100 such samples, and a third of gather's fall in the first second.
  EXPECT_THAT(lanes({.stalls = {"selected"}}),
              ElementsAre(lane(kFill, 0.75, 0, 0), lane(kGather, 0.25, 0, 1)));
}

TEST(Timeline, ScalesPeriodsAndSplitsOverlappingSlices) {
  Profile profile = small_profile();
  profile.contexts.push_back(profile.contexts[0]);
  profile.contexts[1].setup.period += 2;
  add_samples(profile, kFill, 0, kSelected, 50, 1);
  add_slice(profile, kGather, 0, 2, 900);
  add_slice(profile, kFill, 0, 1, 100);
  add_slice(profile, kFill, 1, 2, 50, 1);
  EXPECT_THAT(timeline_of(analyze(profile), 8).lanes[1], lane(kFill, 100.0 / 550, 200.0 / 650));
}

TEST(Timeline, ShowsNothingOfAnEstimateThatWasTakenBack) {
  Profile profile = small_profile();
  add_slice(profile, kFill, 0, 1, 150);
  add_slice(profile, kFill, 1, 2, -50);
  add_slice(profile, kGather, 1, 2, 900);
  EXPECT_THAT(timeline_of(analyze(profile), 8).lanes,
              ElementsAre(lane(kGather, 0, 1), lane(kFill, 1, 0)));
}

TEST(Timeline, TakesAnyNumberOfSlices) {
  Profile profile = small_profile();
  EXPECT_THAT(timeline_of(analyze(profile), 8).lanes, IsEmpty());
  add_slice(profile, kGather, 5, 5, 900);
  EXPECT_THAT(timeline_of(analyze(profile), 8).lanes[0], lane(kGather, 1));
  for (int second = 0; second < 1000; ++second) add_slice(profile, kFill, second, second + 1, 1);
  const Timeline timeline = timeline_of(analyze(profile), 8);
  EXPECT_EQ(timeline.edges_ns.size(), Timeline::kMostStretches + 1);
  EXPECT_EQ(timeline.edges_ns.back(), 1000 * kSecond);
}

// Depth, line, start, weighted samples and hottest offset of each of gather's nodes.
using Box = std::tuple<uint32_t, uint32_t, double, double, uint32_t>;

std::vector<Box> boxes(const Profile& profile, double least_weighted) {
  const Analysis analysis = analyze(profile, {.kernels = {"gather"}});
  const Rows<InstructionRow> rows(analysis.instructions.begin(), analysis.instructions.end());
  std::vector<Box> all;
  for (const IcicleNode& node : icicle_of(profile.code, rows, least_weighted)) {
    all.emplace_back(node.depth, node.place.line, node.start, node.cost.counts.weighted,
                     node.hottest_offset);
  }
  return all;
}

TEST(Icicle, HangsInlinedCodeBelowItsCallSite) {
  EXPECT_THAT(boxes(small_profile(), 0),
              ElementsAre(Box{0, 0, 0, 900, 16}, Box{1, 5, 0, 700, 16}, Box{2, 2, 0, 700, 16},
                          Box{3, 77, 0, 700, 16}, Box{1, 6, 700, 150, 32}, Box{1, 0, 850, 50, 48}));
}

TEST(Icicle, LeavesOutWhatIsTooNarrowOrTooDeep) {
  Profile profile = small_profile();
  EXPECT_EQ(boxes(profile, 151).size(), 4);
  std::vector<Frame>& frames = profile.code.frames;
  while (frames.size() < 100'000)
    frames.push_back({1, 9, "f", static_cast<Index>(frames.size() - 1)});
  profile.code.functions[kGather].instructions[1].frame = frames.size() - 1;
  EXPECT_EQ(boxes(profile, 151).size(), kDeepestIcicle + 1);
}

TEST(Diagnosis, NamesOnlyWhatAccountsForHalfOfTheMainStall) {
  const Profile profile = small_profile();
  const Analysis analysis = analyze(profile);
  const LineRow& line = analysis.lines.front();  // 600 samples of long_scoreboard at offset 16
  const Place load{0, 5};
  Explanation explanation{
      .blames = {{16, 0, kLongScoreboard, Work::kGlobalLoad, {.weighted = 300}},
                 {16, 0, kSelected, Work::kGlobalLoad, {.weighted = 100}},
                 {32, 0, kLongScoreboard, Work::kGlobalLoad, {.weighted = 100}}},
      .advice = {{.place = load, .counts = {.weighted = 400}, .remedy = "Do 0.5 of it. Or not."}}};
  EXPECT_THAT(diagnose(profile.code, explanation, line), FieldsAre(testing::Eq(std::nullopt), ""));
  explanation.blames.front().counts.weighted = 301;
  EXPECT_THAT(diagnose(profile.code, explanation, line),
              FieldsAre(testing::Optional(FieldsAre(load, Work::kGlobalLoad)), "Do 0.5 of it."));
}

}  // namespace
}  // namespace pcsample
