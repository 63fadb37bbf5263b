// --trace, and the fallback to it, on the simulated GPU.

#include <cupti_result.h>
#include <gmock/gmock.h>

#include <csignal>

#include "sampler/trace_builder.h"
#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Traced : public FakeRun {
 protected:
  void trace(const Command& options, const Command& steps) {
    record(Command{"--trace"} + options, steps);
  }
  TraceSummary summary() const { return summarize_traces(profile, {}); }
};

TEST_F(Traced, HasEveryKernelCopyAndFillBesideTheSamples) {
  for (const char* period : {"16", "10"}) {
    trace({"--period", period}, {"launch_on 66 alpha 2000 10", "sync", "copy 1 1 500 4096",
                                 "copy 1 2 250 64", "memset 125", "sync"});
    EXPECT_TRUE(complete()) << outcome.err;
    EXPECT_EQ(query("SELECT activity, kernel, count, total_ns, least_ns, bytes FROM durations "
                    "ORDER BY 4 DESC"),
              "kernel|alpha|10|20000000|2000000|0\nto_device||1|500000|500000|4096\n"
              "to_host||1|250000|250000|64\nfill||1|125000|125000|4\n");
    EXPECT_EQ(query("SELECT DISTINCT stream, grid_x, block_x, block_y FROM operations WHERE kernel "
                    "= 'alpha'"),
              "7|66|32|4\n");
    EXPECT_EQ(analyze(profile).kernels.at(0).traced.value().total_ns, 20'000'000);
    EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(std::stoi(period)), 10, 0.5);
    const DeviceTime time = profile.traces.at(0).devices.at(0);
    EXPECT_GT(time.begin_ns, 0);
    EXPECT_LT(time.end_ns, profile.run.wall_ns);
    EXPECT_THAT(outcome.err, HasSubstr("10 kernels in 20.0 ms, 3 copies and fills in 875.0 us"));
  }
}

TEST_F(Traced, IsOffByDefault) {
  record({}, {"open nvtx step", "launch alpha 1000 10", "sync"});
  EXPECT_TRUE(profile.traces.empty());
  EXPECT_THAT(kernel_names(profile), ElementsAre("alpha"));
  const Outcome refusal = box.pcsample({"report", "--by", "launch"});
  EXPECT_EQ(refusal.status, 1);
  EXPECT_THAT(refusal.err, HasSubstr("has no trace; record it with --trace"));
}

TEST_F(Traced, CountsNoCopyOrFillAsALaunch) {
  for (const char* period : {"17", "10"}) {
    trace({"--period", period}, {"launch alpha 100 5", "copy 1 1 500 4096", "memset 125", "sync"});
    EXPECT_EQ(profile.processes.at(0).ledger.launches, 5) << period;
  }
}

TEST_F(Traced, AddsNoCallbackToALaunchWithoutLabels) {
  trace({}, {"launch alpha 1 100000", "sync", "counters"});
  EXPECT_EQ(outcome.figure("callbacks"), 0);
  EXPECT_EQ(outcome.figure("allocations"), 0);
  EXPECT_EQ(outcome.figure("locks"), 0);
}

TEST_F(Traced, FindsOverlapAndIdleTime) {
  trace({}, {"launch_in 0 alpha 600000", "launch_in 1 beta 20000", "copy 2 1 10000 8", "second_gpu",
             "launch_in 3 delta 5000", "sleep 650", "launch_in 3 delta 5000", "sync"});
  EXPECT_EQ(query("SELECT device, kernels_ns, concurrent_ns, copies_ns, hidden_ns, shared_ns, "
                  "idle_ns > 600e6 FROM devices ORDER BY 1"),
            "0|600000000|20000000|10000000|10000000|5000000|0\n1|10000000|0|0|0|5000000|1\n");
}

TEST_F(Traced, CountsExactlyFromEightThreadsUnderTheirOwnLabels) {
  trace({}, {"eight_threads 5000", "sync"});
  const TraceSummary trace = summary();
  EXPECT_EQ(trace.kernels.count, 40'000);
  ASSERT_EQ(trace.labels.size(), 8);
  for (const LabelRow& row : trace.labels) EXPECT_EQ(row.all.count, 5000);
  EXPECT_EQ(query("SELECT count(DISTINCT stream || label) FROM operations"), "8\n");
}

TEST_F(Traced, CountsTwoMillionGraphKernelsInABoundedFile) {
  trace({"--no-html"}, {"large_graph 1000 2000", "sync"});
  const TraceSummary trace = summary();
  EXPECT_EQ(trace.kernels.count, 2'000'000);
  EXPECT_EQ(trace.unlisted, 2'000'000 - TraceBuilder::kMostListed);
  EXPECT_NEAR(trace.devices.at(0).time.kernels_ns, 500e6, 2e6);
  EXPECT_TRUE(complete());
  EXPECT_LT(std::filesystem::file_size(box.path("pcsample.db")), 16'000'000);
  EXPECT_THAT(box.pcsample({"report", "--by", "launch", "--top", "1", "--format", "csv"}).err,
              HasSubstr("The last 1750000 operations are only in the trace's totals"));
}

TEST_F(Traced, NumbersLaunchesAsLaunchSkipDoes) {
  const Command steps = {"launch alpha 1000 2", "launch beta 1000 3", "sync", "graph 0 30",
                         "launch alpha 7000",   "launch alpha 1000",  "sync"};
  for (const auto& [kernels, number] : {std::pair{"*", 35}, {"alpha", 32}}) {
    trace({"-k", kernels}, steps);
    const std::vector<OperationRow> rows = list_launches(profile, {});
    const OperationRow longest = std::ranges::max(rows, {}, [](const OperationRow& row) {
      return row.operation->end_ns - row.operation->begin_ns;
    });
    EXPECT_EQ(longest.launch, number);
    record({"-k", kernels, "-s", std::to_string(longest.launch), "-c", "1"}, steps);
    EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(11), 7, 0.01);
  }
}

TEST_F(Traced, KeepsToTheChosenDevicesTimesAndRegions) {
  trace({"--devices", "1"},
        {"launch alpha 100 3", "sync", "second_gpu", "launch beta 100 2", "sync"});
  EXPECT_EQ(query("SELECT device, kernel, count FROM durations"), "1|beta|2\n");
  trace({"--delay", "1000"}, {"launch alpha 100 3", "sync"});
  EXPECT_EQ(summary().kernels.count, 0);
  trace({"--profile-from-start", "off"}, {"launch alpha 100 3", "profiler 1", "launch beta 100 20",
                                          "memset 5", "profiler 0", "launch delta 100 2", "sync"});
  EXPECT_EQ(query("SELECT activity, kernel, count FROM durations ORDER BY 1"),
            "fill||1\nkernel|beta|20\n");
}

TEST_F(Traced, TellsOfWhatItLacks) {
  trace({}, {"launch beta 100 3", "sync", "persist"});
  EXPECT_EQ(query("SELECT kernel, count, untimed, most_ns FROM durations ORDER BY 1"),
            "alpha|1|1|\nbeta|3|0|100000\n");
  EXPECT_THAT(outcome.err, HasSubstr("The trace has no times for 1 of its operations"));
  EXPECT_FALSE(complete());

  trace({}, {"launch beta 100 3", "drop_records 12", "sync"});
  EXPECT_THAT(outcome.err, HasSubstr("The trace lacks 12 operations"));
  EXPECT_FALSE(complete());

  failure = "cuptiActivityFlushAll 0";
  trace({}, {"launch beta 100 3", "sync", "sleep 300"});
  EXPECT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kTraceFailed));
  EXPECT_FALSE(complete());
}

TEST_F(Traced, SurvivesAKillAResetAndAHandshake) {
  trace({"--period", "10"}, {"launch alpha 100 3", "sync", "reset", "handshake 2"});
  EXPECT_EQ(summary().kernels.count, 7);
  EXPECT_EQ(summary().kernels.untimed, 0);

  const pid_t job = box.start(
      command({"--trace"}, {"launch beta 100 30", "sync", "sleep 2000", "say ready", "pause"}));
  box.await_output("ready");
  kill(-job, SIGKILL);
  box.wait(job);
  EXPECT_THAT(box.pcsample({"report", "--by", "duration"}).out,
              AllOf(HasSubstr("partial"), HasSubstr("30 kernels")));
}

TEST_F(Traced, TakesOverWhereSamplingIsNotPermitted) {
  for (const char* call : {"cuptiPCSamplingEnable ", "cuptiPCSamplingStart "}) {
    failure = call + std::to_string(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
    record({}, {"launch alpha 1000 3", "launch beta 1000", "sync", "say done"});
    EXPECT_EQ(outcome.out, "done\n");
    EXPECT_FALSE(complete());
    EXPECT_EQ(summary().kernels.count, 4);
    const auto told = AllOf(HasSubstr("may not read"), HasSubstr("timed instead"),
                            testing::ContainsRegex("75.0% +3.0 ms +3 .*alpha"));
    EXPECT_THAT(outcome.err, told);
    EXPECT_THAT(box.pcsample({"report"}).out, told);
    EXPECT_THAT(read_file(box.path("pcsample.html")), HasSubstr("<td class=name>alpha</td>"));
  }
}

TEST_F(Traced, TakesOverWhenTheRefusalComesLater) {
  failure = "cuptiPCSamplingGetData " + std::to_string(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
  record({}, {"sleep 500", "launch alpha 1000 3", "sync"});
  EXPECT_EQ(summary().kernels.count, 3);
}

// Its records would be taken from it.
TEST_F(Traced, LeavesCuptiToAnotherSubscriber) {
  failure = "cuptiSubscribe " + std::to_string(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
  trace({}, {"open nvtx step", "launch alpha 1000 3", "sync"});
  EXPECT_TRUE(profile.traces.empty());
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("another tool"), Not(HasSubstr("timed instead"))));
}

}  // namespace
}  // namespace pcsample::test
