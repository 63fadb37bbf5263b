// The real sampler library, injected into a program on the simulated GPU.

#include <gmock/gmock.h>

#include "tests/support/fake_run.h"
#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

const Command kPeriod10 = {"--period", "10"};

class Continuous : public FakeRun {};
class Windows : public FakeRun {};

class EitherWay : public FakeRun, public testing::WithParamInterface<int> {
 protected:
  void sample(const Command& options, const Command& steps, int status = 0) {
    record(Command{"--period", std::to_string(GetParam())} + options, steps, status);
  }
  double ms_of(const std::string& kernel) const {
    return samples_of(profile, kernel) / per_ms(GetParam());
  }
};
INSTANTIATE_TEST_SUITE_P(Sampler, EitherWay, testing::Values(16, 10),
                         [](const auto& test) { return "period_" + std::to_string(test.param); });

TEST(SamplerLibrary, ExportsOnlyItsEntryPointsAndNeedsOnlyLibc) {
  const Sandbox box;
  const std::string library = built("lib/pcsample/libpcsample_sampler.so");
  EXPECT_THAT(
      box.run({"nm", "-D", "--defined-only", "-j", library}).out,
      testing::MatchesRegex("InitializeInjection\nInitializeInjectionNvtx2\n(kokkosp_[a-z_]+\n)+"));
  EXPECT_THAT(box.run({"objdump", "-p", library}).out,
              AllOf(HasSubstr("libc.so"), Not(HasSubstr("libstdc++")), Not(HasSubstr("libcu"))));
}

class Python : public FakeRun {
 protected:
  void SetUp() override { require_program("python3", "python3"); }
};

// The real toolkit has a CUPTI too, which a later import could not replace.
TEST_F(Python, GetsTheCuptiOfItsOwnWheels) {
  const std::string wheel = "venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib";
  box.run({"sh", "-c", R"(mkdir -p "$0" && cp -L "$1"/libcupti.so.* "$0")", wheel,
           built("tests/fake")});
  const char* script = R"(import ctypes, sys
ctypes.CDLL(sys.argv[1]).cuInit(0)
print(*{row.split()[-1] for row in open('/proc/self/maps') if 'libcupti' in row}))";
  outcome = box.run({"env", "VIRTUAL_ENV=" + box.path("venv").string(), built("bin/pcsample"),
                     "python3", "-c", script, built("tests/fake/libcuda.so.1")});
  EXPECT_THAT(outcome.out, testing::MatchesRegex("[^ ]*/" + wheel + "/libcupti[^ ]*"))
      << outcome.err;
}

TEST_P(EitherWay, TwoPhasesBehindADeepQueueComeOutInTheirRatio) {
  sample({}, {"launch alpha 600 500", "launch beta 400 500", "sync"});
  EXPECT_NEAR(ms_of("alpha"), 300, 0.1);
  EXPECT_NEAR(ms_of("beta"), 200, 0.1);
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, KeepsTheSamplesThatTheHardwareHoldsBack) {
  sample({}, {"launch alpha 20", "sync"});
  EXPECT_NEAR(ms_of("alpha"), 0.02, 0.001);
}

TEST_P(EitherWay, FoldsNotIssuedIntoItsReasonAndIgnoresOtherCounters) {
  sample({}, {"launch alpha 1000", "sync"});
  const Analysis analysis = analyze(profile);
  const StallCost& top = analysis.total.top_stall();
  EXPECT_EQ(profile.stalls[top.stall], "long_scoreboard");
  EXPECT_NEAR(top.counts.weighted / per_ms(GetParam()), 0.75, 0.002);
  EXPECT_NEAR(top.counts.weighted_not_issued / top.counts.weighted, 0.5, 0.002);
  EXPECT_EQ(analysis.instructions.front().offset, 16);
}

TEST_P(EitherWay, SamplesOnlyTheAllowlist) {
  sample({"-k", "*a", "--exclude-kernels", "regex:^d"},
         {"launch alpha 100 9", "launch delta 100 9", "launch beta 100 9", "sync"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("alpha", "beta"));
  EXPECT_THAT(profile.skipped_kernels, ElementsAre("delta"));
}

TEST_P(EitherWay, SamplesASeparatelyCompiledCallee) {
  sample({}, {"load_separate", "launch_calling delta alpha 300 100", "sync"});
  EXPECT_NEAR(ms_of("delta"), 30, 0.1);
}

TEST_P(EitherWay, NamesTheNearestKernelsWhenNothingMatches) {
  sample({"-k", "betta"}, {"launch alpha 100", "launch beta 100", "sync"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("No sampled kernel matches --kernels betta"),
                                 HasSubstr("nearest names seen: beta, alpha")));
}

TEST_P(EitherWay, SaysWhenNoKernelRan) {
  sample({}, {});
  EXPECT_THAT(outcome.err, HasSubstr("the program launched no kernel"));
}

TEST_P(EitherWay, SamplesInsideAGraphAndLeavesItsCaptureAlone) {
  sample({"-k", "beta"}, {"launch beta 1000", "graph 300 200", "sync"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("beta"));
  EXPECT_NEAR(ms_of("beta"), 21, 0.1);
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, KernelsThatWaitForEachOtherDoNotHang) {
  for (const char* kernels : {"alpha", "beta", "alpha,beta"}) {
    sample({"-k", kernels}, {"handshake 20"});
    EXPECT_TRUE(!profile.samples.empty() || !complete()) << kernels;
  }
  // The second for which pcsample itself held beta back is not alpha's.
  EXPECT_LT(share_of(profile, "alpha"), 0.9);
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, ExitsWithAKernelRunning) {
  sample({}, {"persist 1", "sleep 200", "exit 7"}, 7);
  EXPECT_GT(ms_of("alpha") * 132, 180);
  EXPECT_TRUE(profile.processes.at(0).finished);
  EXPECT_EQ(complete(), GetParam() == 16);
}

TEST_P(EitherWay, ExitsWithAThreadLaunching) {
  for (int run = 0; run < 5; ++run) {
    sample({}, {"background alpha 50", "sleep 100", "exit 0"});
    EXPECT_GT(ms_of("alpha"), 0);
    EXPECT_TRUE(profile.processes.at(0).finished);
  }
}

TEST_P(EitherWay, KeepsCubinsOfOneKernelNameApart) {
  sample({}, {"launch alpha 100 50", "sync", "reload", "launch alpha 300 50", "sync"});
  EXPECT_NEAR(ms_of("alpha#1"), 5, 0.1);
  EXPECT_NEAR(ms_of("alpha#2"), 15, 0.1);
}

TEST_P(EitherWay, TellsCubinsApartAndNotCalleesAfterAnUnload) {
  sample({}, {"load_separate", "launch alpha 100 50", "sync", "reload", "launch alpha 300 50",
              "launch_calling delta beta 300 50", "sync"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("alpha#1", "alpha#2"));
  EXPECT_THAT(outcome.err, HasSubstr("for which CUPTI gives no address"));
}

TEST_P(EitherWay, SamplesOnBothSidesOfAReset) {
  sample({}, {"launch alpha 100 50", "reset", "launch alpha 100 50", "sync"});
  EXPECT_EQ(profile.contexts.size(), 2);
  EXPECT_NEAR(ms_of("alpha"), 10, 0.1);
}

TEST_P(EitherWay, SaysThatASecondContextIsNotSampled) {
  sample({}, {"launch alpha 100", "sync", "second_context", "second_context"});
  EXPECT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kCannotSample));
  EXPECT_THAT(outcome.err, HasSubstr("several contexts on GPU 0"));
}

TEST_P(EitherWay, AForkedChildAddsNothing) {
  sample({}, {"launch alpha 1000", "sync", "fork", "launch alpha 1000", "sync"});
  EXPECT_EQ(profile.processes.size(), 1);
  EXPECT_NEAR(ms_of("alpha"), 2, 0.01);
}

TEST_P(EitherWay, AProcessThatSkipsItsExitHandlersLeavesAPartialProfile) {
  sample({}, {"launch alpha 1000 100", "sync", "sleep 1200", "_exit 3"}, 3);
  EXPECT_NEAR(ms_of("alpha"), 100, 0.1);
  EXPECT_THAT(outcome.err, StartsWith("Loss      The profile is partial"));
}

TEST_F(Continuous, IsTheDefaultWithAPeriodThatTheDecoderSustains) {
  record({}, {"launch alpha 1000 5", "launch beta 1000 5", "sync"});
  const auto& setup = profile.contexts.at(0).setup;
  EXPECT_EQ(setup.mode, Mode::kContinuous);
  EXPECT_EQ(setup.period, 17);
  EXPECT_LE(setup.buffer_bytes, 64'000'000);
  EXPECT_EQ(assess(profile).coverage, 1);
  EXPECT_GT(profile.processes.at(0).ledger.startup_ns, 0);
  EXPECT_GT(profile.processes.at(0).ledger.helper_cpu_ns, 0);
}

TEST_F(Continuous, EverySampleIsAccountedFor) {
  record({"-k", "alpha"},
         {"launch alpha 1000", "launch beta 2000", "memset 3000", "drop 50", "sync"});
  const Totals& totals = profile.contexts.at(0).totals;
  EXPECT_NEAR(totals.received, 6 * per_ms(17) + 50, 3);
  EXPECT_NEAR(totals.filtered, 2 * per_ms(17), 1);
  EXPECT_NEAR(totals.internal, 3 * per_ms(17), 1);
  EXPECT_EQ(totals.dropped, 50);
  EXPECT_THAT(outcome.err, StartsWith("Loss      The GPU dropped 50 of"));
}

TEST_F(Continuous, NothingOfOursIsOnTheLaunchPathYetEachLaunchIsCounted) {
  record({}, {"launch alpha 0.1 2000000", "sync", "counters"});
  EXPECT_EQ(outcome.figure("callbacks"), 0);
  EXPECT_EQ(outcome.figure("allocations"), 0);
  EXPECT_EQ(outcome.figure("locks"), 0);
  EXPECT_EQ(profile.processes.at(0).ledger.launches, 2'000'000);
}

TEST_F(Continuous, CountsLaunchesPastTheLastCorrelationId) {
  record({}, {"skip_calls 3000000000", "sleep 500", "skip_calls 3000000000", "launch alpha 1 7"});
  EXPECT_EQ(profile.processes.at(0).ledger.launches, 6'000'000'007);
}

TEST_F(Continuous, AnOverflowIsToldWithItsSpanAndWhatCameBeforeIsKept) {
  record({}, {"launch alpha 1000 100", "sync", "overflow", "launch beta 1000 400", "sync"});
  EXPECT_NEAR(samples_of(profile, "alpha"), 100 * per_ms(17), 2);
  EXPECT_EQ(samples_of(profile, "beta"), 0);
  ASSERT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kOverflow));
  EXPECT_GE(profile.incidents[0].end_ns - profile.incidents[0].begin_ns, 400'000'000);
  EXPECT_LE(assess(profile).coverage, 0.2);
  EXPECT_THAT(outcome.err,
              StartsWith("Loss      The sampling buffer overflowed, so sampling ended"));
}

TEST_F(Continuous, EachKnownCauseComesWithItsRemedy) {
  const std::pair<const char*, const char*> cases[] = {
      {"cuptiPCSamplingStart 35", "NVreg_RestrictProfilingToAdminUsers=0"},
      {"cuptiPCSamplingGetData 999", "dcgmi profile --pause"},
      {"cuptiSubscribe 39", "another tool already uses CUPTI"},
      {"cuptiPCSamplingGetNumStallReasons 0", "libnvperf_host.so"},
      {"cuptiGetVersion 0", "older than CUDA 12.8"}};
  for (const auto& [cause, remedy] : cases) {
    failure = cause;
    record({}, {"launch alpha 1000", "sync"});
    EXPECT_THAT(outcome.err, AllOf(StartsWith("Loss      Could not sample"), HasSubstr(remedy)));
  }
}

TEST_F(Continuous, AFatalErrorEndsSamplingAndKeepsWhatCameBefore) {
  record({}, {"launch alpha 1000 50", "sync", "sleep 500", "fatal", "launch beta 1000", "sync"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("alpha"));
  EXPECT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kSamplingEnded));
}

TEST_F(Continuous, SurvivesAProgramThatChangesDirectoryAndReusesDescriptors) {
  record({}, {"reuse_descriptors its_own", "chdir", "launch alpha 1000 200", "sync"});
  EXPECT_NEAR(samples_of(profile, "alpha"), 200 * per_ms(17), 2);
  EXPECT_THAT(read_file(box.path("its_own")), IsEmpty());
}

TEST_F(Windows, TakeABoundedNumberOfCuptiCallsAndNoneBetween) {
  record(kPeriod10, {"launch alpha 0.1 200000", "sync", "counters"});
  const Context& context = profile.contexts.at(0);
  EXPECT_EQ(context.setup.mode, Mode::kWindows);
  EXPECT_GE(context.totals.windows, 2);
  EXPECT_LT(context.totals.windows, 200);
  EXPECT_LE(outcome.figure("sampling_calls"), 6 * (context.totals.windows + 1));
  EXPECT_LE(outcome.figure("allocations"), 100 * context.totals.windows);
  EXPECT_EQ(profile.processes.at(0).ledger.launches, 200'000);
}

TEST_F(Windows, CoverageIsTheShareOfLaunchesSampled) {
  record(kPeriod10, {"launch alpha 300 1000", "sync"});
  EXPECT_NEAR(assess(profile).coverage, profile.contexts.at(0).totals.windows / 1000.0, 1e-4);
}

TEST_F(Windows, HoldSeveralLaunchesOfAShortKernelsLoop) {
  record(kPeriod10, {"launch alpha 5 20000", "launch beta 5", "sync"});
  EXPECT_GT(20'000 * assess(profile).coverage, 3 * profile.contexts.at(0).totals.windows);
  EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(10), 100, 0.5);
  EXPECT_NEAR(samples_of(profile, "beta") / per_ms(10), 0.005, 1e-5);
}

TEST_F(Windows, HoldNoLaunchOfALoopThatWasNotAskedFor) {
  record(kPeriod10 + Command{"-s", "2000", "-c", "10"}, {"launch alpha 5 3000", "sync"});
  EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(10), 0.05, 1e-4);
}

TEST_F(Windows, KeepWhatASelectedKernelCallsAndNotWhatAnotherDoes) {
  const Command steps = {"load_separate", "launch_calling delta beta 300 50",
                         "launch_calling delta alpha 100 50", "launch_calling delta beta 300 50",
                         "sync"};
  record(kPeriod10 + Command{"-k", "alpha"}, steps);
  EXPECT_NEAR(samples_of(profile, "delta") / per_ms(10), 5, 0.01);
  record(kPeriod10 + Command{"-k", "alpha", "--exclude-kernels", "delta"}, steps);
  EXPECT_THAT(profile.samples, IsEmpty());
}

TEST_F(Windows, AKernelsRareLargeGridsAreWeighedApartFromItsSmallOnes) {
  Command steps;
  for (int i = 0; i < 10; ++i)
    steps = steps + Command{"launch_on 1 alpha 132 99", "launch alpha 100"};
  record(kPeriod10, steps + Command{"sync"});
  EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(10), 0.99 + 1, 0.01);
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_F(Windows, NeverMeetAnotherThreadInTheDriver) {
  for (int run = 0; run < 5; ++run) {
    record(kPeriod10 + Command{"--overhead-budget", "1000"}, {"threads alpha 20 60", "sync"});
    EXPECT_GE(profile.contexts.at(0).totals.windows, 5);
    EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(10), 4 * 60 * 0.02, 0.01);
  }
}

TEST_F(Windows, ALaunchTooLongForTheBufferIsALossStatedFirst) {
  record(kPeriod10, {"launch alpha 300000", "sync"});
  EXPECT_THAT(outcome.err, StartsWith("Loss      The sampling buffer overflowed"));
  EXPECT_THAT(incident_kinds(profile), Contains(IncidentKind::kUnsampledLaunches));
  EXPECT_GT(samples_of(profile, "alpha"), 0);
  EXPECT_LT(assess(profile).coverage, 0.15);
}

TEST_F(Windows, ResumeAtACoarserPeriodAfterAnOverflow) {
  record(kPeriod10, {"launch alpha 100000 5", "launch beta 1000 5", "sync"});
  EXPECT_THAT(incident_kinds(profile),
              ElementsAre(IncidentKind::kOverflow, IncidentKind::kPeriodCoarsened));
  EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(10), 500, 0.5);
  EXPECT_NEAR(samples_of(profile, "beta") / per_ms(10), 5, 0.05);
}

TEST_F(Windows, AnUnloadThatNoWindowCouldHoldIsTold) {
  record(kPeriod10 + Command{"-k", "beta"},
         {"persist 1", "reload", "handshake 1", "launch beta 100", "sync"});
  EXPECT_THAT(incident_kinds(profile), Contains(IncidentKind::kStaleModule));
  EXPECT_FALSE(complete());
}

TEST_F(Windows, AKernelThatNeverFindsTheGpuIdleIsNamedAsUnsampled) {
  record(kPeriod10 + Command{"-k", "beta"}, {"persist 1", "launch beta 100 1000", "exit 0"});
  ASSERT_THAT(incident_kinds(profile), ElementsAre(IncidentKind::kUnsampledLaunches));
  EXPECT_THAT(outcome.err, HasSubstr("The shares lack 1000 launches of beta"));
}

}  // namespace
}  // namespace pcsample::test
