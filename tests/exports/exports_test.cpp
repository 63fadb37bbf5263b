// What the exports hold beyond their totals, and how `report` writes them.

#include <gmock/gmock.h>

#include "report/exports/stacks.h"
#include "tests/report/rendering.h"
#include "tests/support/fake_run.h"
#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kRecorded = FIXTURE_DIR "/v1-continuous.db";

TEST(Folded, HasWholeInlineStacksAndCodeWithNoLine) {
  EXPECT_EQ(render(small_profile(), {.format = Format::kFolded}),
            "gather;app.cu:5;fetch app.cu:2;__ldg intrinsics.hpp:77;[selected] 100\n"
            "gather;app.cu:5;fetch app.cu:2;__ldg intrinsics.hpp:77;[long_scoreboard] 600\n"
            "gather;app.cu:6;[wait] 150\n"
            "gather;rcp_slowpath;[wait] 50\n"
            "fill<float, 4>;[selected] 100\n");
}

TEST(Folded, KeepsBothEndsOfAnEndlessStack) {
  Profile profile = small_profile();
  std::vector<Frame>& frames = profile.code.frames;
  for (uint32_t depth = 0; depth < 100'000; ++depth) {
    frames.push_back({0, depth + 1, "again", static_cast<Index>(frames.size() - 1)});
  }
  profile.code.functions[1].instructions[2].frame = frames.size() - 1;
  const std::string text = render(profile, {.format = Format::kFolded});
  EXPECT_THAT(text, AllOf(HasSubstr("gather;app.cu:6;again app.cu:1;"),
                          HasSubstr(";again app.cu:100000;[wait] 150\n")));
  EXPECT_LT(std::ranges::count(text, ';'), 2 * kDeepestStack);
}

TEST(Callgrind, ChargesInlinedCodeToEachCallSiteAndStallReason) {
  EXPECT_THAT(render(small_profile(), {.format = Format::kCallgrind}),
              AllOf(HasSubstr("events: samples long_scoreboard selected wait\n"),
                    HasSubstr(" __ldg'fetch'gather\n0x10 77 700 600 100\n"),
                    HasSubstr("calls=1 0x0 0\n0x0 5 700 600 100\n"),
                    HasSubstr("calls=1 0x0 0\n0x0 2 700 600 100\n"),
                    HasSubstr("totals: 1000 600 200 200\n")));
}

class Pprof : public FakeRun {
 protected:
  void SetUp() override { require_program("go", "golang-go"); }

  std::string read(const Command& options) const {
    return box.run(Command{"go", "tool", "pprof"} + options + Command{"run.pprof"}).out;
  }
};

TEST_F(Pprof, HasInlineStacksLabelsAndMangledNames) {
  write_file(box.path("run.pprof"), render(small_profile(), {.format = Format::kPprof}));
  EXPECT_THAT(read({"-traces", "-tagfocus=stall=long_scoreboard"}),
              ContainsRegex("600 +__ldg \\(inline\\)\n +fetch \\(inline\\)\n +gather\n"));
  EXPECT_THAT(read({"-top", "-tagfocus=family=fixed latency", "-sample_index=not_issued_samples"}),
              HasSubstr("accounting for 100, 20.00% of 500 total"));
  EXPECT_THAT(read({"-raw"}), AllOf(HasSubstr("_Z6gatherPfPKf"), HasSubstr("Period: 1024")));
}

TEST_F(Pprof, LossesAreOnStderrAndInEachFormatsComments) {
  record({}, {"launch alpha 1000", "drop 5", "sync"});
  for (const std::string format : {"pprof", "folded", "callgrind"}) {
    EXPECT_THAT(box.pcsample({"report", "-o", "run." + format}).err, HasSubstr("dropped 5"));
  }
  EXPECT_THAT(read({"-comments"}), HasSubstr("Loss: The GPU dropped 5"));
  EXPECT_THAT(read_file(box.path("run.callgrind")), HasSubstr("desc: Loss: The GPU dropped 5"));
}

TEST_F(Pprof, OfNoSamplesIsValidAndSaysWhy) {
  record({}, {});
  EXPECT_EQ(box.pcsample({"report", "-o", "run.pprof"}).status, 0);
  EXPECT_THAT(read({"-comments"}), HasSubstr("No samples"));
}

TEST(ExportVerb, KnowsTheUsualFileNames) {
  const Sandbox box;
  box.pcsample({"report", kRecorded, "-o", "run.pb.gz"});
  EXPECT_THAT(read_file(box.path("run.pb.gz")), StartsWith("\x1f\x8b"));
  box.pcsample({"report", kRecorded, "-o", "callgrind.out.1"});
  EXPECT_THAT(read_file(box.path("callgrind.out.1")), StartsWith("# callgrind format"));
}

class OnATerminal : public testing::Test {
 protected:
  void SetUp() override { require_program("script", "bsdutils"); }
};

TEST_F(OnATerminal, PprofIsRefused) {
  for (const std::string output : {"", " -o /dev/stdout"}) {
    const Outcome outcome = Sandbox().run(
        {"env", "TOOL=" + built("bin/pcsample"), "PROFILE=" + kRecorded, "script", "-qec",
         R"("$TOOL" report "$PROFILE" --format pprof)" + output, "/dev/null"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.out, StartsWith("pcsample: pprof is binary"));
  }
}

}  // namespace
}  // namespace pcsample::test
