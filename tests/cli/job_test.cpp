// Jobs of many processes on simulated GPUs: ranks, shared GPUs, and `pcsample merge`.

#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "store/sqlite.h"
#include "tests/support/fake_run.h"
#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

const std::string kContinuous = FIXTURE_DIR "/v1-continuous.db";
const std::string kWindows = FIXTURE_DIR "/v1-windows.db";

class Job : public FakeRun {
 protected:
  // `$0` is the simulated program, and all that it starts share their GPUs if `shared`.
  Command script(const Command& options, const std::string& text, bool shared = false) const {
    return Command{"env", "PCSAMPLE_NVDISASM=false"} +
           (shared ? Command{"FAKE_HOST=of " + std::to_string(getpid())} : Command{}) +
           Command{built("bin/pcsample")} + options +
           Command{"sh", "-c", text, built("tests/bin/fake_app")};
  }
  json report(const Command& words) const {
    return json::parse(box.pcsample(Command{"report", "--format", "json"} + words).out);
  }
  double query(const std::string& file, const std::string& text) const {
    sql::Database database(box.path(file), sql::Database::Access::kRead);
    double value = 0;
    sql::Statement(database, text).next(value);
    return value;
  }
};

// Rank R runs 100 ms of alpha, and (R + 1) * 50 of beta.
constexpr const char* kThreeRanks = R"sh(for r in 0 1 2; do
    RANK=$r WORLD_SIZE=3 "$0" "launch alpha 1000 100" "launch beta 1000 $((50 * r + 50))" sync &
  done; wait)sh";

TEST_F(Job, EachLaunchersRankIsRecordedAndTheInnermostWins) {
  const Command slurm = {"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=9"};
  const std::pair<Command, uint32_t> cases[] = {
      {{}, 1},
      {{"PMI_RANK=2", "PMI_SIZE=9"}, 2},
      {{"OMPI_COMM_WORLD_RANK=3", "OMPI_COMM_WORLD_SIZE=9"}, 3},
      {{"RANK=4", "WORLD_SIZE=9", "PMI_RANK=2", "PMI_SIZE=9"}, 4}};
  for (const auto& [variables, rank] : cases) {
    box.run(Command{"env"} + slurm + variables + command({"-fo", "x.db"}, {}));
    EXPECT_EQ(query("x.db", "SELECT rank FROM processes WHERE job_size = 9"), rank);
  }
}

TEST_F(Job, ImbalanceIsShownByRankAndByKernel) {
  outcome = box.run(script({}, kThreeRanks));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("Ranks     3 were sampled"), HasSubstr("1.25× the mean in rank 2"),
                    HasSubstr("uneven kernel is beta, at 1.50× the mean in rank 2")));
  const json ranks = report({"--by", "rank"})["rows"];
  ASSERT_EQ(ranks.size(), 3);
  EXPECT_EQ(ranks[2]["rank"], 0);
  EXPECT_NEAR(ranks[2]["share"], 0.25, 1e-3);
  EXPECT_NEAR(report({"--by", "rank", "-k", "beta"})["rows"][0]["over_mean"], 1.5, 1e-3);
  const json beta = report({"-k", "beta"})["rows"][0];
  EXPECT_NEAR(beta["least_sm_ns"], 132 * 50e6, 1e6);
  EXPECT_NEAR(beta["mean_sm_ns"], 132 * 100e6, 1e6);
  EXPECT_NEAR(beta["most_sm_ns"], 132 * 150e6, 1e6);
  EXPECT_THAT(read_file(box.path("pcsample.html")), HasSubstr("1.50× in rank 2"));
}

TEST_F(Job, RanksThatWereNotChosenAreLeftAloneAndAccountedFor) {
  outcome = box.run(script({"--ranks", "0,2"}, kThreeRanks));
  EXPECT_EQ(box.profile().processes.size(), 2);
  EXPECT_THAT(outcome.err, HasSubstr("Of the job's 3 ranks, this has ranks 0,2."));
}

TEST_F(Job, RanksOnOneGpuAgreeOnOneSamplerAndTheRestAreNamed) {
  outcome = box.run(script({}, R"sh(export WORLD_SIZE=4
      RANK=2 "$0" "touch first" "launch alpha 1000 10" sync "await rest" &
      while ! test -e first; do sleep 0.01; done
      for r in 0 1 3; do RANK=$r "$0" "launch beta 1000" sync "say done"; done
      touch rest; wait)sh",
                           true));
  EXPECT_EQ(outcome.out, "done\ndone\ndone\n");
  EXPECT_THAT(outcome.err,
              StartsWith("Loss      Ranks 0-1,3: Left out, because rank 2 was sampling GPU 0"));
  EXPECT_THAT(kernel_names(box.profile()), ElementsAre("alpha"));
}

TEST_F(Job, AClaimEndsWithItsProcessOrContextThoughAChildLivesOn) {
  outcome = box.run(script({}, R"sh("$0" daemon "reuse_descriptors own" "touch first" pause &
      while ! test -e first; do sleep 0.01; done
      "$0" "launch alpha 1000" sync
      kill -KILL $!; wait
      "$0" "launch beta 1000" sync reset "launch delta 1000" sync)sh",
                           true));
  profile = box.profile();
  EXPECT_THAT(kernel_names(profile), ElementsAre("beta", "delta"));
  EXPECT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kSharedGpu));
}

class Mpi : public Job {
 protected:
  void SetUp() override { require_program("mpirun", "openmpi-bin"); }

  const Command mpirun = {"mpirun",
                          "--allow-run-as-root",
                          "--oversubscribe",
                          "--bind-to",
                          "none",
                          "--mca",
                          "plm_rsh_agent",
                          "false",
                          "-H",
                          "localhost",
                          "-n",
                          "3"};
  const Command work = {"launch alpha 1000 10", "sync"};
};

TEST_F(Mpi, WorksWithPcsampleInFront) {
  outcome = box.pcsample(mpirun + Command{built("tests/bin/fake_app")} + work);
  EXPECT_EQ(report({"--by", "rank"})["rows"].size(), 3) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("Of the job's")));
}

TEST_F(Mpi, WorksWithPcsampleInEachRankAndTheFirstGivesTheMergeCommand) {
  outcome = box.run(mpirun + command({"--no-html"}, work));
  const std::string merge = "pcsample merge -o job.db pcsample.{0..2}.db";
  ASSERT_THAT(outcome.err, HasSubstr(merge + "\n"));
  EXPECT_EQ(outcome.err.find("Overhead"), outcome.err.rfind("Overhead"));
  box.run({"bash", "-c", "PATH=$0:$PATH; " + merge, built("bin")});
  profile = box.profile("job.db");
  EXPECT_NEAR(samples_of(profile, "alpha"), 30 * per_ms(17), 3);
  EXPECT_EQ(profile.cubins.size(), 1);
  EXPECT_EQ(profile.code.functions.size(), 1);
  EXPECT_THAT(assess(profile).notices, IsEmpty());
}

class Merge : public Job {};

TEST_F(Merge, OfOneProfileReportsTheSame) {
  for (const std::string& path : {kContinuous, kWindows}) {
    ASSERT_EQ(box.pcsample({"merge", "-fo", "one.db", path}).status, 0);
    for (const Command& words : {Command{"--by", "instruction"},
                                 {"--by", "line", "--caused"},
                                 {"--by", "function", "--inclusive"},
                                 {"--from", "0.5"}}) {
      EXPECT_EQ(report(words + Command{"one.db"}), report(words + Command{path}));
    }
  }
}

TEST_F(Merge, AddsSmTimeAcrossPeriodsAndCodeInEitherOrder) {
  record({"--period", "12"}, {"launch alpha 1000 10", "sync"});
  const Command inputs = {kContinuous, "pcsample.db", kWindows};
  box.pcsample(Command{"merge", "-o", "all.db"} + inputs);
  box.pcsample(Command{"merge", "-o", "reversed.db"} + Command(inputs.rbegin(), inputs.rend()));
  const auto sm_ns = [&](const std::string& file, const Command& words) {
    std::map<std::string, double> sums;
    for (const json& row : report(words + Command{file})["rows"].get<std::vector<json>>()) {
      sums[row["mangled_name"]] += row["sm_ns"].get<double>();
    }
    return sums;
  };
  for (const Command& words : {Command{}, {"--stall", "long_scoreboard"}, {"--from", "0"}}) {
    std::map<std::string, double> expected;
    for (const std::string& input : inputs) {
      for (const auto& [kernel, time_ns] : sm_ns(input, words)) expected[kernel] += time_ns;
    }
    for (const char* merged : {"all.db", "reversed.db"}) {
      const auto sums = sm_ns(merged, words);
      ASSERT_EQ(sums.size(), expected.size());
      for (const auto& [kernel, time_ns] : sums)
        EXPECT_NEAR(time_ns, expected[kernel], 1e-9 * time_ns);
    }
  }
  EXPECT_EQ(query("all.db", "SELECT count(*) - count(DISTINCT file) FROM sources"), 0);
}

TEST_F(Merge, KeepsEachTraceAndNamesKernelsByAllOfThem) {
  record({"--trace"}, {"open nvtx solve", "launch alpha 1000 10", "sync"});
  record({"--trace"}, {"open nvtx warm", "launch beta 1000", "close nvtx", "open nvtx solve",
                       "launch alpha 1000 5", "launch beta 1000", "sync"});
  box.pcsample({"merge", "-o", "all.db", kContinuous, "pcsample.db.old", "pcsample.db"});
  const json rows = report({"--by", "duration", "all.db"})["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["kernel"], "solve");
  EXPECT_EQ(rows[0]["count"], 15);
  EXPECT_EQ(rows[1]["kernel"], "beta");
  EXPECT_EQ(report({"--by", "range", "all.db"})["rows"][0]["total_ns"], 16'000'000);
  EXPECT_EQ(query("all.db", "SELECT count(*) FROM operations WHERE process_id = 2"), 7);
}

TEST_F(Merge, KeepsTheStallsOfTimeSlices) {
  record({}, {"launch alpha 1000 100", "sync", "sleep 3000", "launch alpha 1000 300", "sync"});
  box.pcsample({"merge", "-o", "all.db", kContinuous, "pcsample.db"});
  const Command early = {"--by", "stall", "-k", "alpha", "--to", "2"};
  const json alone = report(early)["rows"];
  EXPECT_NEAR(alone[0]["samples"], 75 * per_ms(17), 300);
  EXPECT_EQ(report(early + Command{"all.db"})["rows"], alone);
}

TEST_F(Merge, TakesCodeFromTheProfileThatHasMostOfItAndKeepsEachLoss) {
  record({"--no-source"}, {"launch alpha 1000 10", "sync", "sleep 400", "_exit 3"}, 3);
  box.pcsample({"-o", "whole.db", built("tests/bin/fake_app"), "launch alpha 1000", "sync"});
  outcome = box.pcsample({"merge", "-o", "all.db", "pcsample.db", "whole.db"});
  EXPECT_THAT(outcome.err, HasSubstr("whole.db ran another command"));
  const json merged = report({"all.db", "--by", "line"});
  EXPECT_EQ(merged["rows"][0]["source"], report({"whole.db", "--by", "line"})["rows"][0]["source"]);
  EXPECT_EQ(merged["run"]["exit_status"], 3);
  EXPECT_EQ(merged["complete"], false);
}

TEST_F(Merge, RefusesWhatWouldGiveWrongNumbersOrLoseAFile) {
  record({"--no-html", "-k", "alpha"}, {"launch alpha 1000", "sync"});
  write_file(box.path("mine"), "text");
  const std::pair<Command, const char*> cases[] = {
      {{"-o", "out.db", kWindows, kWindows}, "would count twice"},
      {{"-o", "out.db", kWindows, "pcsample.db"}, "different --kernels"},
      {{"-o", "out.db", kWindows, "absent.db"}, "absent.db"},
      {{"-fo", "mine", kWindows, "."}, "is not a file"},
      {{"-o", "mine", kWindows}, "mine exists; add -f"},
      {{"-fo", "pcsample.db", "./pcsample.db"}, "is also an input"},
      {{kWindows}, "--output is required"}};
  for (const auto& [words, message] : cases) {
    outcome = box.pcsample(Command{"merge"} + words);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_THAT(box.files(), ElementsAre("mine", "pcsample.db"));
    EXPECT_EQ(read_file(box.path("mine")), "text");
  }
}

}  // namespace
}  // namespace pcsample::test
