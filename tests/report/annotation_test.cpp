#include "report/annotation.h"

#include <gmock/gmock.h>

#include "report/text.h"
#include "store/profile_reader.h"
#include "tests/report/rendering.h"

namespace pcsample {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using View = AnnotationOptions::View;

std::string annotate(const Profile& profile, AnnotationOptions options) {
  if (options.terminal.width == Terminal{}.width) options.terminal.width = 0;
  std::ostringstream out;
  write_annotation(out, analyze(profile), options);
  return out.str();
}

TEST(Annotation, ShowsWhereARealKernelWaitsAndWhichLoadCausedIt) {
  const Profile profile = read_profile(FIXTURE_DIR "/v1-windows.db");
  EXPECT_THAT(
      annotate(profile, {.chosen = {.kernels = {"pointer_chase"}}}),
      AllOf(StartsWith("Kernel    pointer_chase\nCost      21.3% "), HasSubstr(" registers"),
            ContainsRegex("\n99\\.[0-9]% [^\n]* 22 +at = next\\[at\\];"),
            ContainsRegex("a global load at 0x"), HasSubstr("loop, to 0x")));
}

TEST(Annotation, GivesCallSitesTheirInlinedCodeAndKeepsHelpersApart) {
  EXPECT_THAT(
      annotate(small_profile(), {View::kSource, 1}),
      AllOf(ContainsRegex("\n77.8% [^\n]* 2 +return __ldg"), ContainsRegex("\n +77.8% +5 +float x"),
            ContainsRegex("\n 5.6% [^\n]*\\[rcp_slowpath\\]"), Not(HasSubstr("LDG.E")),
            HasSubstr("1 of 2")));
}

TEST(Annotation, FallsBackToWhatAKernelHas) {
  Profile profile = small_profile();
  EXPECT_THAT(annotate(profile, {View::kSource}),
              AllOf(HasSubstr("@P0 EXIT"), HasSubstr("add -lineinfo")));
  profile.code.files[0] = {"/src/app.cu", SourceState::kChanged};
  profile.code.functions[1].sass_problem = "nvdisasm failed";
  EXPECT_THAT(annotate(profile, {View::kSass}),
              AllOf(ContainsRegex("\n77.8% [^\n]* 2 "), HasSubstr("Source changed"),
                    HasSubstr("nvdisasm failed")));
}

TEST(Annotation, FoldsColdStretchesAndSaysWhatTheyHold) {
  Profile profile = small_profile();
  profile.code.functions[1].instructions.resize(1000, {"NOP"});
  add_samples(profile, 1, 500 * kInstructionBytes, kWait, 2);
  EXPECT_THAT(annotate(profile, {View::kSass}), HasSubstr("… 993 rows, 0.2%"));
  EXPECT_GT(std::ranges::count(annotate(profile, {View::kSass, 1, true}), '\n'), 1000);
}

TEST(Annotation, PutsLossFirstKeepsTextAsTextAndFitsTheTerminal) {
  const std::string text = annotate(hostile_profile(), {});
  EXPECT_THAT(text, AllOf(StartsWith("Loss "), Not(HasSubstr("\x1b")), Not(HasSubstr("\u009b"))));
  Profile profile = small_profile();
  profile.code.files[0].text = "\n" + std::string(1 << 20, 'x');
  std::istringstream lines(annotate(profile, {.terminal = {80}}));
  for (std::string line; std::getline(lines, line);) EXPECT_LE(width_of(line), 80) << line;
}

}  // namespace
}  // namespace pcsample
