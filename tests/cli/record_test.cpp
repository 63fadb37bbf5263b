// `pcsample record` as a user meets it: options, files, signals and exit statuses.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::StartsWith;

const Command kWork = {"launch alpha 1000 10", "sync"};
// By the time that it speaks, its samples have been written.
const Command kWorkThenWait = kWork + Command{"sleep 700", "say ready", "pause"};

class Record : public FakeRun {
 protected:
  pid_t start_waiting_program() {
    const pid_t launcher = box.start(command({}, kWorkThenWait));
    box.await_output("ready");
    return launcher;
  }
};

TEST_F(Record, LeavesTheProgramItsStreamsArgumentsAndStatus) {
  outcome =
      box.run({built("bin/pcsample"), "sh", "-c", R"(cat; printf '<%s>' "$@"; echo e >&2; exit 9)",
               "sh", "--period", "[a,b]", "", "--", "-h"},
              "input");
  EXPECT_EQ(outcome.status, 9);
  EXPECT_EQ(outcome.out, "input<--period><[a,b]><><--><-h>");
  EXPECT_THAT(outcome.err, AllOf(StartsWith("e\n"), HasSubstr("did not use CUDA")));
  EXPECT_EQ(box.profile().run.exit_status, 9);
}

TEST_F(Record, AddsOnlyItsTwoVariablesAndLeavesSignalsAndDescriptorsAlone) {
  const Command show = {"sh", "-c",
                        "env | grep -v -e ^CUDA_INJECTION64_PATH= -e ^PCSAMPLE_PARTS= | sort; "
                        "ls /proc/self/fd; exec grep SigBlk /proc/self/status"};
  EXPECT_EQ(box.pcsample(show).out, box.run(show).out);
  const Command mask = {"grep", "SigBlk", "/proc/self/status"};
  EXPECT_EQ(box.pcsample(mask).out, box.run(mask).out);
}

TEST_F(Record, SaysWhyThereAreNoSamplesWithNoGpu) {
  if (fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "this machine has a GPU";
  outcome = box.pcsample({"echo", "ran"});
  EXPECT_EQ(outcome.out, "ran\n");
  EXPECT_THAT(outcome.err, HasSubstr("no NVIDIA GPU"));
}

TEST_F(Record, RefusesBadInputInOneLineBeforeTheProgramStarts) {
  const std::vector<std::pair<Command, std::string>> cases = {
      {{"--period", "1024"}, "--period 10 means 1024 cycles"},
      {{"--period", "4"}, "from 5 to 31"},
      {{"--period=10x"}, "not '10x'"},
      {{"--period", ""}, "--period"},
      {{"--overhead-budget", "0"}, "above 0"},
      {{"--overhead-budget", "nan"}, "above 0"},
      {{"--kernels", "regex:("}, "regex:("},
      {{"-k", "@absent"}, "cannot read absent"},
      {{"--kernel", "a"}, "--kernel"},
      {{"-o", "absent/x.db"}, "cannot write absent/x.db"},
      {{"-fo", "/dev/null"}, "not a regular file"},
      {{"--source-root", "absent"}, "'absent' is not one"},
      {{"--source-map", "/old"}, "takes OLD=NEW"},
      {{"--source-map", "=."}, "takes OLD=NEW"},
      {{"--source-map", "/old="}, "'' is not one"},
      {{"--no-source", "--source-root", "."}, "excludes"},
      {{"-o", "%z"}, "%z"},
      {{"-o", "%q{PCSAMPLE_UNSET}"}, "PCSAMPLE_UNSET, which is not set"},
      {{"--ranks", "3-1"}, "--ranks takes numbers such as"},
      {{"--devices", "0,"}, "not '0,'"},
      {{"--devices", "-1"}, "--devices"},
      {{"--delay", "10s"}, "--delay takes seconds"},
      {{"--duration", "0"}, "above 0"},
      {{"-c", "0"}, "--launch-count takes a count above 0"},
      {{"--launch-skip=-1"}, "not '-1'"},
      {{"--profile-from-start", "no"}, "on or off"}};
  for (const auto& [options, message] : cases) {
    SCOPED_TRACE(options.front());
    outcome = box.pcsample(options + Command{"touch", "ran"});
    EXPECT_EQ(outcome.status, 125);
    EXPECT_THAT(outcome.err, AllOf(MatchesRegex("pcsample: [^\n]*\n"), HasSubstr(message)));
    EXPECT_THAT(box.files(), IsEmpty());
  }
  EXPECT_EQ(box.pcsample({}).status, 125);
}

TEST_F(Record, GivesAShellsStatusForAProgramThatCannotRun) {
  write_file(box.path("text"), "");
  outcome = box.pcsample({"./absent"});
  EXPECT_EQ(outcome.status, 127);
  EXPECT_EQ(outcome.err, "pcsample: cannot run ./absent: No such file or directory\n");
  EXPECT_EQ(box.pcsample({"./text"}).status, 126);
  EXPECT_THAT(box.files(), ElementsAre("text"));
}

TEST_F(Record, RotatesTheDefaultOutput) {
  record({}, kWork);
  const std::string first = read_file(box.path("pcsample.db"));
  record({"record"}, kWork);
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db", "pcsample.db.old", "pcsample.html"));
  EXPECT_EQ(read_file(box.path("pcsample.db.old")), first);
}

TEST_F(Record, ReplacesANamedOutputOrItsPageOnlyWhenForced) {
  for (const char* name : {"é run.db", "é run.html"}) {
    write_file(box.path(name), "mine");
    outcome = box.run(command({"-o", "é run.db"}, kWork));
    EXPECT_THAT(outcome.err, HasSubstr(std::string(name) + " exists; add -f"));
    EXPECT_EQ(read_file(box.path(name)), "mine");
    fs::remove(box.path(name));
  }
  write_file(box.path("é run.db"), "mine");
  EXPECT_EQ(box.run(command({"-foé run.db"}, kWork)).status, 0);
  EXPECT_THAT(kernel_names(box.profile("é run.db")), ElementsAre("alpha"));
}

TEST_F(Record, ExpandsTheOutputNameAndGivesEachRankItsOwn) {
  for (int run = 0; run < 2; ++run) {
    box.run(Command{"env", "JOB=7"} + command({"-o", "%q{JOB}%%.%i"}, {}));
  }
  box.run(Command{"env", "OMPI_COMM_WORLD_RANK=3", "OMPI_COMM_WORLD_SIZE=4"} +
          command({"--no-html"}, {}));
  EXPECT_THAT(box.files(), ElementsAre("7%.1", "7%.1.html", "7%.2", "7%.2.html", "pcsample.3.db"));
}

TEST_F(Record, ReadsAKernelListSavedOnWindows) {
  write_file(box.path("list"),
             "\xEF\xBB\xBF"
             "alpha\r\n\r\nnone\r delta \r\n");
  record({"-k", "@list"}, {"launch alpha 500", "launch beta 500", "launch delta 500", "sync"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("alpha", "delta"));
}

TEST_F(Record, FollowsEveryProcessOfAScript) {
  outcome = box.pcsample({"sh", "-c", R"("$0" "$@" & "$0" "$@"; wait)", built("tests/bin/fake_app"),
                          "launch alpha 1000 10", "sync"});
  profile = box.profile();
  EXPECT_EQ(profile.processes.size(), 2);
  EXPECT_NEAR(samples_of(profile, "alpha"), 20 * per_ms(17), 2);
  EXPECT_THAT(outcome.err, HasSubstr("kernels.cu:3"));
  EXPECT_EQ(profile.code.functions.at(0).sass_problem, "");
}

TEST_F(Record, PassesOnASignalAndKeepsTheSamples) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const pid_t launcher = start_waiting_program();
    kill(signal == SIGINT ? -launcher : launcher, signal);
    outcome = box.wait(launcher);
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.err, StartsWith("Loss      The profile is partial"));
    EXPECT_GT(samples_of(box.profile(), "alpha"), 9 * per_ms(17));
  }
}

TEST_F(Record, AKilledJobIsFinishedByReportAndTheEarlierProfileSurvives) {
  record({}, {"launch beta 1000", "sync"});
  const pid_t launcher = start_waiting_program();
  kill(-launcher, SIGKILL);
  box.wait(launcher);
  EXPECT_THAT(kernel_names(box.profile()), ElementsAre("beta"));

  outcome = box.pcsample({"report"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("did not see the program end"), HasSubstr("alpha")));
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db", "pcsample.db.old", "pcsample.html"));
  EXPECT_THAT(kernel_names(box.profile("pcsample.db.old")), ElementsAre("beta"));
}

TEST_F(Record, ARunningJobCanBeReportedOnButNotOverwritten) {
  const pid_t launcher = start_waiting_program();
  EXPECT_THAT(box.pcsample({"report"}).out, AllOf(HasSubstr("partial"), HasSubstr("alpha")));
  EXPECT_THAT(box.pcsample({"true"}).err, HasSubstr("another run is writing pcsample.db"));
  EXPECT_EQ(fs::status(box.path("pcsample.db.parts")).permissions(), fs::perms::owner_all);
  kill(launcher, SIGTERM);
  box.wait(launcher);
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db", "pcsample.html"));
}

// From another host, where the file system keeps locks local, the run's own lock looks free.
TEST_F(Record, AJobOnAnotherHostIsFinishedOnlyOnceItHasNoPulse) {
  const pid_t launcher =
      box.start({built("bin/pcsample"), "sh", "-c", R"("$0" "$@"; echo ready; sleep 40)",
                 built("tests/bin/fake_app"), "launch alpha 1000", "sync"});
  box.await_output("ready");
  box.run({"sh", "-c", "rm pcsample.db.parts/lock pcsample.db.parts/host-*"});
  EXPECT_THAT(box.pcsample({"report"}).out, HasSubstr("alpha"));
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db.parts"));
  kill(-launcher, SIGKILL);
  box.wait(launcher);
  EXPECT_THAT(box.pcsample({"report"}).err, HasSubstr("finished pcsample.db from a killed run"));
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db"));
}

TEST_F(Record, WithNoRoomToWriteTheProgramStillRunsAndReportFinishesLater) {
  outcome = box.run(Command{"sh", "-c", R"(ulimit -f 40; exec "$@")", "sh"} +
                    command({}, kWork + Command{"say done"}));
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("status was 0; `pcsample report pcsample.db` tries again"));
  box.pcsample({"report"});
  EXPECT_TRUE(assess(box.profile()).complete);
}

TEST_F(Record, AProgramWhosePartCannotBeWrittenRunsOnAndItsProfileIsPartial) {
  outcome = box.pcsample({"sh", "-c", R"(ulimit -f 1; exec "$@")", "sh",
                          built("tests/bin/fake_app"), "launch alpha 1000", "sync", "exit 4"});
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("could not write to the disk"));
}

TEST_F(Record, WorksFromAnInstallTreeThatWasMoved) {
  ASSERT_EQ(box.run({CMAKE_COMMAND, "--install", built(""), "--prefix", box.path("here")}).status,
            0);
  fs::rename(box.path("here"), box.path("over there"));
  box.run(Command{box.path("over there/bin/pcsample"), built("tests/bin/fake_app")} + kWork);
  EXPECT_THAT(kernel_names(box.profile()), ElementsAre("alpha"));
}

}  // namespace
}  // namespace pcsample::test
