// `pcsample report`, `annotate`, `symbolize` and `overhead`, from the command line.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "store/sqlite.h"
#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::StartsWith;

const std::string kRecorded = FIXTURE_DIR "/v1-windows.db";

class Verbs : public FakeRun {
 protected:
  Outcome overhead(const Command& options, const Command& steps) {
    return box.run(command(Command{"overhead", "--runs", "3"} + options, steps));
  }
};

TEST_F(Verbs, ReportGivesEachViewInEachFormat) {
  const std::pair<const char*, const char*> views[] = {
      {"kernel", "kernel,samples,share,"},
      {"line", "kernel,file,line,samples,"},
      {"instruction", "kernel,offset,sass,samples,"},
      {"stall", "stall,samples,"}};
  for (const auto& [by, columns] : views) {
    const Command report = {"report", kRecorded, "--by", by};
    EXPECT_THAT(box.pcsample(report + Command{"--format", "csv"}).out, StartsWith(columns));
    const json all = json::parse(box.pcsample(report + Command{"--format", "json"}).out);
    double sum = 0;
    for (const json& row : all["rows"]) sum += row["samples"].get<double>();
    EXPECT_DOUBLE_EQ(sum, all["samples"]["weighted"]) << by;
    EXPECT_THAT(box.pcsample(report + Command{"--top", "2"}).out, HasSubstr("2 of ")) << by;
  }
}

TEST_F(Verbs, ReportChargesAStallToItsLoadAndKeepsTheTotal) {
  const auto report = [&](const Command& options) {
    return json::parse(box.pcsample(Command{"report", kRecorded, "-k", "atomics", "--by",
                                            "instruction", "--format", "json"} +
                                    options)
                           .out);
  };
  EXPECT_THAT(report({})["rows"][0]["sass"], StartsWith("FADD"));
  const json caused = report({"--caused"});
  EXPECT_THAT(caused["rows"][0]["sass"], HasSubstr("ATOMG"));
  double sum = 0;
  for (const json& row : caused["rows"]) sum += row["share"].get<double>();
  EXPECT_NEAR(sum, 1, 1e-9);
}

TEST_F(Verbs, ReportCutsAWarmUpOut) {
  record({}, {"launch alpha 1000 50", "sync", "sleep 2500", "launch beta 1000 50", "sync"});
  const auto kernels = [&](const char* option) {
    const json report = json::parse(
        box.pcsample({"report", option,
                      std::to_string(1e-9 * static_cast<double>(profile.run.wall_ns) - 1.25),
                      "--format", "json"})
            .out);
    return std::pair(report["rows"][0]["kernel"].get<std::string>(),
                     report["rows"][0]["share"].get<double>());
  };
  EXPECT_THAT(kernels("--to"), testing::Pair("alpha", 1));
  EXPECT_THAT(kernels("--from"), testing::Pair("beta", testing::Gt(0.99)));
}

TEST_F(Verbs, WindowsLeaveTheirSpreadAndTheViewsAgreeOnKernelMetrics) {
  record({"--period", "10"}, {"launch alpha 500 20", "sync"});
  ASSERT_EQ(profile.spreads.size(), 1);
  const Spread& spread = profile.spreads[0];
  EXPECT_GE(spread.windows, 2);
  EXPECT_EQ(spread.guessed, 0);
  EXPECT_LT(std::sqrt(spread.variance), 0.1 * samples_of(profile, "alpha"));

  const json row = json::parse(box.pcsample({"report", "--format", "json"}).out)["rows"][0];
  EXPECT_NEAR(row["sm_ns"], 20 * 500e3 * 132, 1e5);
  sql::Database database(box.path("pcsample.db"), sql::Database::Access::kRead);
  for (const std::string column : {"sm_ns", "issue_utilization", "warp_instructions"}) {
    double value = 0;
    sql::Statement(database, "SELECT " + column + " FROM kernels").next(value);
    EXPECT_NEAR(row[column], value, 1e-9 * value) << column;
  }
}

// Merging writes today's views over real samples, which have stalls that the fake lacks.
TEST_F(Verbs, ViewsCountInstructionsAsReportsDo) {
  ASSERT_EQ(box.pcsample({"merge", "-o", "pcsample.db", kRecorded}).status, 0);
  const json rows = json::parse(box.pcsample({"report", "--format", "json"}).out)["rows"];
  sql::Database database(box.path("pcsample.db"), sql::Database::Access::kRead);
  sql::Statement select(database, "SELECT warp_instructions, issue_utilization FROM kernels");
  ASSERT_EQ(rows.size(), 7);
  for (const json& row : rows) {
    double instructions = 0;
    double utilization = 0;
    ASSERT_TRUE(select.next(instructions, utilization));
    EXPECT_NEAR(row["warp_instructions"], instructions, 1e-9 * instructions) << row["kernel"];
    EXPECT_NEAR(row["issue_utilization"], utilization, 1e-9) << row["kernel"];
  }
}

// pointer_chase has two warps on an SM, and uncoalesced many.
TEST_F(Verbs, InstructionsAreABoundWhereSchedulersMayHaveBeenEmpty) {
  EXPECT_THAT(box.pcsample({"report", kRecorded, "-k", "pointer_chase"}).out, HasSubstr("≤"));
  EXPECT_THAT(box.pcsample({"report", kRecorded, "-k", "uncoalesced"}).out,
              testing::Not(HasSubstr("≤")));
}

TEST_F(Verbs, AnnotateShowsTheHottestKernelOrThoseNamed) {
  EXPECT_THAT(box.pcsample({"annotate", kRecorded}).out,
              AllOf(StartsWith("Kernel    pointer_chase"), HasSubstr("1 of 7")));
  EXPECT_THAT(box.pcsample({"annotate", "-k", "atomics,fma*", kRecorded}).out,
              AllOf(StartsWith("Kernel    fma_chain"), HasSubstr("\nKernel    atomics")));
}

TEST_F(Verbs, ReportWritesTheFormatThatItsOutputIsNamedFor) {
  EXPECT_EQ(box.pcsample({"report", kRecorded, "-o", "page.html"}).status, 0);
  EXPECT_THAT(read_file(box.path("page.html")), HasSubstr("at = next[at];"));
  EXPECT_THAT(box.pcsample({"report", kRecorded, "-o", "page.html"}).err, HasSubstr("add -f"));
}

TEST_F(Verbs, CsvOfAnIncompleteProfileComesWithItsLossOnStderr) {
  record({}, {"launch alpha 1000", "drop 5", "sync"});
  outcome = box.pcsample({"report", "--format", "csv"});
  EXPECT_THAT(outcome.out, StartsWith("kernel,"));
  EXPECT_THAT(outcome.err, HasSubstr("dropped 5"));
}

TEST_F(Verbs, FailuresExitWith1AndBadUsageWith2) {
  write_file(box.path("text"), std::string(200, 'x'));
  const std::vector<std::tuple<Command, int, std::string>> cases = {
      {{"report"}, 1, "cannot read pcsample.db: No such file"},
      {{"report", "."}, 1, "is not a file"},
      {{"report", "text"}, 1, "not a database"},
      {{"report", kRecorded, "-o", "/dev/full"}, 1, "No space left"},
      {{"report", kRecorded, "-o", "absent/x"}, 1, "cannot write absent/x"},
      {{"report", "text", "-fo", "./text"}, 2, "is also the input"},
      {{"report", "--by", "colour"}, 2, "colour"},
      {{"report", "--top", "-1"}, 2, "--top"},
      {{"report", "--from", "2", "--to", "1"}, 2, "0 <= from < to"},
      {{"report", "--from", "nan"}, 2, "take seconds"},
      {{"report", "-k", "regex:("}, 2, "regex:("},
      {{"report", kRecorded, "--stall", "slow"}, 1, "slow is no stall reason"},
      {{"annotate", kRecorded, "-k", "atomic"}, 1, "the nearest are atomics"},
      {{"annotate", "text"}, 1, "not a database"},
      {{"symbolize", "text"}, 1, "text: "},
      {{"symbolize"}, 2, "CUBIN"},
      {{"overhead"}, 2, "name a program"},
      {{"overhead", "--runs", "2", "true"}, 2, "--runs"},
      {{"overhead", "--period", "10,", "true"}, 2, "--period"},
      {{"overhead", "./absent"}, 1, "cannot run ./absent"},
      {{"overhead", "false"}, 1, "status 1 without sampling"},
      {{"overhead", "true"}, 1, "did not use CUDA"}};
  for (const auto& [words, status, message] : cases) {
    SCOPED_TRACE(testing::PrintToString(words));
    outcome = box.pcsample(words);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, AllOf(MatchesRegex("pcsample: [^\n]*\n"), HasSubstr(message)));
  }
}

// The files take no room on disk.
TEST_F(Verbs, RefuseWhatIsOverALimitUnderAMemoryCap) {
  std::filesystem::copy_file(kRecorded, box.path("huge"));
  std::filesystem::resize_file(box.path("huge"), uint64_t{33} << 30);
  const std::pair<Command, std::string> cases[] = {
      {{"report", "huge"}, "over the limit of 32 GiB"},
      {{"merge", "-o", "all.db", "huge"}, "over the limit of 32 GiB"},
      {{"diff", kRecorded, "huge"}, "over the limit of 32 GiB"},
      {{"symbolize", "huge"}, "over the limit of 1024 MiB"},
      {{"symbolize", "/dev/zero"}, "out of memory"},
      {{"report", kRecorded, "-k", "@huge"}, "over the limit of 16 MiB"},
      {{"-k", "@/dev/zero", "true"}, "over the limit of 16 MiB"}};
  for (const auto& [words, message] : cases) {
    SCOPED_TRACE(testing::PrintToString(words));
    outcome = box.run(Command{"prlimit", "--data=200000000", built("bin/pcsample")} + words);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(MatchesRegex("pcsample: [^\n]*\n"), HasSubstr(message)));
  }
}

TEST_F(Verbs, EachHasHelpWithAnExample) {
  for (const char* verb : {"record", "report", "annotate", "diff", "symbolize", "overhead"}) {
    outcome = box.pcsample({verb, "--help"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("Example"));
  }
}

TEST_F(Verbs, SymbolizeListsEveryInstruction) {
  outcome = box.pcsample({"symbolize", built("tests/fake/kernels.cubin"), "--format", "csv"});
  EXPECT_THAT(outcome.out, StartsWith("function,offset,sass,file,line,inlined_at"));
  EXPECT_THAT(outcome.out, ContainsRegex("\nbeta,[0-9]+,\"STG[^\n]*kernels.cu,5,"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Verbs, OverheadSweepsPeriodsAndLeavesNoFile) {
  outcome = overhead({"--period", "10,auto", "--format", "json"}, {"launch alpha 100", "say hi"});
  const json rows = json::parse(outcome.out)["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["period"], "10");
  EXPECT_EQ(rows[1]["period"], "auto");
  EXPECT_EQ(rows[1]["pairs"], 3);
  EXPECT_EQ(rows[0]["plain_s"], rows[1]["plain_s"]);
  EXPECT_LT(rows[1]["low_percent"], rows[1]["high_percent"]);
  EXPECT_THAT(box.files(), IsEmpty());
}

// No measured overhead is below -100% or above the other limit.
TEST_F(Verbs, OverheadGateFailsAboveItsLimitOrOnIncompleteProfiles) {
  const Command work = {"launch alpha 1000", "sync"};
  EXPECT_EQ(overhead({"--max", "1e9"}, work).status, 0);
  outcome = overhead({"--max", "-100"}, work);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("is over -100%"));
  EXPECT_THAT(outcome.out, HasSubstr("95% interval"));
  outcome = overhead({"--max", "1e9"}, work + Command{"drop 5"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("its profiles are incomplete"));
}

}  // namespace
}  // namespace pcsample::test
