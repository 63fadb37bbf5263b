// `pcsample diff` from the command line, and its three formats.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "report/text.h"
#include "tests/diff/made_up.h"
#include "tests/report/rendering.h"
#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kFirst = FIXTURE_DIR "/v1-continuous.db";
const std::string kSecond = FIXTURE_DIR "/v1-continuous-rerun.db";
const Command kGate = {"diff", "--fail-above", "5"};

using DiffVerb = FakeRun;

TEST_F(DiffVerb, ARerunPassesAndTenPercentMoreInOneKernelFails) {
  const auto run = [&](const std::string& alpha_us) {
    record({}, {"launch alpha " + alpha_us + " 40", "launch beta 10000 60", "sync"});
  };
  run("10000");
  EXPECT_THAT(box.pcsample({"diff"}).err, HasSubstr("record twice"));
  run("10000");
  outcome = box.pcsample(kGate);
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("Passed"));
  run("11000");
  outcome = box.pcsample(kGate);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("beyond noise in alpha (+10.0%)."));
  EXPECT_EQ(box.pcsample({"diff"}).status, 0);
  EXPECT_EQ(box.pcsample(kGate + Command{"--exclude-kernels", "alpha"}).status, 0);
}

TEST_F(DiffVerb, WindowsCompareWithContinuousSampling) {
  const Command steps = {"launch_and_sync alpha 1000 400"};
  record({}, steps);
  record({"--period", "10"}, steps);
  const json diff = json::parse(box.pcsample({"diff", "--format", "json"}).out);
  EXPECT_EQ(diff["new"]["mode"], "windows");
  EXPECT_NEAR(diff["total"]["new_sm_ns"], 400 * 132 * 1e6, 400 * 132 * 1e4);
  EXPECT_EQ(diff["total"]["change"], "noise");
}

TEST_F(DiffVerb, AnIncompleteProfileFailsTheGateAndSaysWhyInEveryFormat) {
  record({}, {"launch alpha 1000", "sync"});
  record({}, {"launch alpha 1000", "drop 5", "sync"});
  for (const char* name : {"d.txt", "d.json", "d.html"}) {
    outcome = box.pcsample(kGate + Command{"-o", name});
    EXPECT_EQ(outcome.status, 1);
    const auto explains = AllOf(HasSubstr("In new: The GPU dropped 5"),
                                HasSubstr("Failed: the new profile is incomplete"));
    EXPECT_THAT(outcome.err, explains);
    EXPECT_THAT(read_file(box.path(name)), explains);
  }
}

TEST_F(DiffVerb, EmptyProfilesShowWhyAndFailTheGate) {
  record({}, {});
  record({}, {});
  for (const char* format : {"text", "json", "html"}) {
    outcome = box.pcsample(kGate + Command{"--format", format});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("In both: No samples"));
  }
}

TEST_F(DiffVerb, JsonAddsUpToTheRecordingsSamples) {
  const json diff =
      json::parse(box.pcsample(kGate + Command{kFirst, kSecond, "--format", "json"}).out);
  constexpr double kSampleNs = (1 << 17) / 1.98;
  for (const auto& [field, samples] : {std::pair("base_sm_ns", 439'235), {"new_sm_ns", 443'169}}) {
    for (const json& rows :
         {diff["kernels"], diff["rows"], diff["total"]["families"], json::array({diff["total"]})}) {
      double sum_ns = 0;
      for (const json& row : rows) sum_ns += row[field].get<double>();
      EXPECT_NEAR(sum_ns, samples * kSampleNs, 1);
    }
  }
  EXPECT_EQ(diff["gate"]["passed"], true);
  EXPECT_EQ(diff["gate"]["checks"], 7);
  EXPECT_EQ(diff["rows"][0]["new_file"], "/usr/src/pcsample/kernels/uncoalesced.cu");
}

TEST_F(DiffVerb, OneProfileAndAPairCompareTwoOfItsKernels) {
  EXPECT_THAT(box.pcsample({"diff", "--pair", "pointer_chase", "uncoalesced", kFirst}).out,
              ContainsRegex("-47.0% .* pointer_chase → uncoalesced"));
}

TEST_F(DiffVerb, ASelectionAppliesToBothProfilesAndIsStated) {
  EXPECT_THAT(
      box.pcsample({"diff", kFirst, kSecond, "--from", "0.6", "--stall", "lg_throttle"}).out,
      AllOf(HasSubstr("uncoalesced"), Not(HasSubstr("pointer_chase")),
            HasSubstr("limited to stalls lg_throttle"), HasSubstr("cut at the same times")));
}

TEST_F(DiffVerb, BadUsageExitsWith2AndOtherFailuresWith1) {
  write_file(box.path("copy.db"), read_file(kSecond));
  for (const Command& words : std::vector<Command>{{kFirst},
                                                   {kFirst, kSecond, kFirst},
                                                   {"--fail-above", "-1"},
                                                   {"--fail-above", "nan"},
                                                   {kFirst, "--pair", "a"},
                                                   {kFirst, "--pair", "a", "regex:("},
                                                   {kFirst, "--pair", "a", "b", "--pair", "c", "d"},
                                                   {kFirst, "--pair", "a", "b", "-k", "a"},
                                                   {kFirst, "copy.db", "-fo", "copy.db"}}) {
    EXPECT_EQ(box.pcsample(Command{"diff"} + words).status, 2) << words.back();
  }
  for (const Command& words : std::vector<Command>{{kFirst, "absent.db"},
                                                   {kFirst, kSecond, "-k", "absent"},
                                                   {kFirst, "--pair", "atomics", "absent"}}) {
    outcome = box.pcsample(Command{"diff"} + words);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("absent"));
  }
}

std::string text_of(Compared& compared, const Terminal& terminal) {
  std::ostringstream out;
  write_diff_text(out, compared.report(), terminal);
  return out.str();
}

TEST(DiffText, MarksAndGreysWhatIsWithinNoiseAndFitsTheScreen) {
  const std::string source(300, 'x');
  Compared compared(make_profile({{"same", {{"a();", 1000}}}, {"fixed", {{source, 1000}}}}),
                    make_profile({{"same", {{"a();", 1010}}}, {"fixed", {{source, 500}}}}));
  EXPECT_THAT(text_of(compared, {.colour = true}),
              AllOf(ContainsRegex("\n\x1b\\[2m~ +\\+1.0% [^\n]* same"),
                    ContainsRegex("\n +-50.0% [^\n]* fixed")));
  std::istringstream plain(text_of(compared, {.width = 72}));
  for (std::string line; std::getline(plain, line);) {
    EXPECT_LE(width_of(line), 72) << line;
    EXPECT_THAT(line, Not(HasSubstr("\x1b")));
  }
}

TEST(DiffFormats, HostileTextStaysText) {
  Compared compared(small_profile(), hostile_profile());
  EXPECT_THAT(text_of(compared, {}), AllOf(HasSubstr("</script>"), Not(HasSubstr("\x1b"))));
  std::ostringstream page;
  write_diff_html(page, compared.report());
  EXPECT_THAT(page.str(), AllOf(HasSubstr("default-src 'none'"), HasSubstr("img src=x"),
                                Not(HasSubstr("<img")), Not(HasSubstr("script>"))));
  std::ostringstream data;
  write_diff_json(data, compared.report());
  EXPECT_THAT(json::parse(data.str())["new"]["command"].get<std::string>(),
              testing::StartsWith("=</script>"));
}

}  // namespace
}  // namespace pcsample::test
