// The whole product on a real GPU, both by default and at a period that needs windows.

#include <gmock/gmock.h>

#include <cmath>

#include "report/sources.h"
#include "tests/gpu/on_gpu.h"
#include "tests/support/known_answers.h"

namespace pcsample::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

INSTANTIATE_TEST_SUITE_P(Gpu, EitherWay, testing::Values("auto", "10"),
                         [](const auto& test) { return std::string("period_") + test.param; });

TEST_P(EitherWay, FindsEachPlantedLineAndStall) {
  record({}, "hotspots", {});
  expect_planted_answers(profile);
  EXPECT_TRUE(complete()) << outcome.err;
  EXPECT_THAT(box.files(), ElementsAre("pcsample.db", "pcsample.html"));
}

TEST_P(EitherWay, SamplesOnlyTheNamedKernel) {
  record({"--kernels", "bank_conflicts"}, "hotspots", {"fma_chain", "bank_conflicts", "atomics"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("bank_conflicts"));
  EXPECT_THAT(outcome.err, HasSubstr("word = below[word]"));
}

TEST_P(EitherWay, SuggestsNamesWhenNothingMatches) {
  record({"--kernels", "fma_chian"}, "hotspots", {"fma_chain"});
  EXPECT_THAT(profile.samples, IsEmpty());
  EXPECT_THAT(outcome.err, HasSubstr("nearest names seen: fma_chain"));
}

// The reference is a run without pcsample, whose events time no window.
TEST_P(EitherWay, SharesOfTwoPhasesAgreeWithCudaEvents) {
  const Outcome plain = box.run({built("kernels/bin/workloads"), "two_phases"});
  const double triad_ms = plain.figure("triad_ms");
  const double expected = triad_ms / (triad_ms + plain.figure("fma_chain_ms"));
  workload({"two_phases"});
  EXPECT_NEAR(share_of(profile, "triad"), expected, 0.03);
  EXPECT_NEAR(share_of(profile, "fma_chain"), 1 - expected, 0.03);
  EXPECT_TRUE(complete()) << outcome.err;
  RecordProperty("triad_share", std::to_string(share_of(profile, "triad")));
  RecordProperty("by_events", std::to_string(expected));
}

TEST_P(EitherWay, StreamsStillOverlap) {
  workload({"eight_streams", "1000"});
  EXPECT_GT(outcome.figure("overlap"), 6);
  EXPECT_THAT(kernel_names(profile), ElementsAre("join_crowd"));
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, CountsTheLaunchesOfEveryThread) {
  for (const auto& [name, launches] :
       {std::pair("tiny_launches", 50'000), {"four_threads", 200'000}}) {
    workload({name, "50000"});
    EXPECT_NEAR(profile.processes.at(0).ledger.launches, launches, 10) << name;
  }
}

TEST_P(EitherWay, AllocationsLeaveNothingInTheProfile) {
  workload({"allocations", "100"});
  const auto few_bytes = std::filesystem::file_size(box.path("pcsample.db"));
  workload({"allocations", "100000"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("tick"));
  EXPECT_EQ(std::filesystem::file_size(box.path("pcsample.db")), few_bytes);
}

TEST_P(EitherWay, SamplesAKernelInsideAGraph) {
  for (const char* graph : {"runtime_graph", "driver_graph", "per_thread_graph", "held_capture"}) {
    SCOPED_TRACE(graph);
    workload({graph, "99"}, {"--kernels", "graph_minor"});
    EXPECT_THAT(kernel_names(profile), ElementsAre("graph_minor"));
    EXPECT_TRUE(complete()) << outcome.err;
    // 100 replays of 5 launches that each keep every SM for 100,000 cycles.
    const auto& setup = profile.contexts.at(0).setup;
    EXPECT_NEAR(cycles_of("graph_minor") / (100.0 * 5 * 100'000 * setup.sm_count), 1, 0.05);
  }
}

TEST_P(EitherWay, KernelsThatWaitForEachOtherDoNotHang) {
  for (const char* kernels : {"await_flag", "set_flag", "await_flag,set_flag"}) {
    SCOPED_TRACE(kernels);
    workload({"handshake", "200"}, {"--kernels", kernels});
    EXPECT_TRUE(!profile.samples.empty() || !complete());
  }
  // Waiting for the first to end must not count as its time.
  EXPECT_NEAR(share_of(profile, "await_flag"), 0.55, 0.2);
}

TEST_P(EitherWay, KeepsCubinsOfOneKernelNameApart) {
  workload({"reloaded_modules"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("jit_spin#1", "jit_spin#2", "jit_spin#3"));
  for (const int n : {1, 2, 3}) {
    EXPECT_NEAR(share_of(profile, "jit_spin#" + std::to_string(n)), n / 6.0, 0.01);
  }
  for (const Function& function : profile.code.functions) EXPECT_EQ(function.sass_problem, "");
}

TEST_P(EitherWay, SamplesOnBothSidesOfADeviceReset) {
  workload({"device_reset"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("bank_conflicts", "fma_chain"));
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, SamplesTheFirstContextBeforeAndAfterASecond) {
  workload({"second_context"});
  EXPECT_THAT(kernel_names(profile), ElementsAre("atomics", "fma_chain"));
  EXPECT_THAT(outcome.err, HasSubstr("several contexts on GPU 0"));
}

TEST_P(EitherWay, KeepsWhatCameBeforeAKernelFaults) {
  workload({"faulting_kernel", "50"});
  EXPECT_EQ(outcome.figure("fault"), 700);  // cudaErrorIllegalAddress, as without pcsample
  EXPECT_GT(cycles_of("marathon") / profile.contexts.at(0).setup.sm_count, 0.8 * 51 * 20e6);
}

// The kernel never ends, so waiting for it would be a hang.
TEST_P(EitherWay, ExitsWithAKernelRunning) {
  for (const char* blocks : {"1", "1000"}) {
    workload({"exit_with_kernel_running", blocks});
    EXPECT_GT(samples_of(profile, "await_flag"), 1000) << blocks << " blocks: " << outcome.err;
    EXPECT_TRUE(profile.processes.at(0).finished);
  }
}

TEST_P(EitherWay, ExitsWithAThreadLaunching) {
  for (int run = 0; run < 3; ++run) {
    workload({"exit_with_thread_launching"});
    EXPECT_GT(samples_of(profile, "marathon"), 1000);
    EXPECT_TRUE(profile.processes.at(0).finished);
  }
}

TEST_F(GpuByDefault, SamplesALongLaunchWholeInASmallBuffer) {
  workload({"long_launches"});
  const auto& setup = profile.contexts.at(0).setup;
  EXPECT_EQ(setup.mode, Mode::kContinuous);
  EXPECT_LE(setup.buffer_bytes, 64'000'000);
  const double expected = std::ldexp(4e9 * setup.sm_count, -static_cast<int>(setup.period));
  EXPECT_NEAR(samples_of(profile, "marathon") / expected, 1, 0.01);
  EXPECT_TRUE(complete()) << outcome.err;
}

// 2,000 launches on one SM and 20 on all, each of 200,000 cycles.
TEST_F(GpuAtPeriod10, WeighsRareLargeGridsApart) {
  workload({"mixed_grids", "20"});
  const double expected = (2000 + 20.0 * profile.contexts.at(0).setup.sm_count) * 200'000;
  EXPECT_NEAR(cycles_of("tick") / expected, 1, 0.03);
  EXPECT_TRUE(complete()) << outcome.err;
}

// Each launch of brief_caller keeps every SM in the callee for 200,000 cycles.
TEST_F(GpuAtPeriod10, KeepsWhatTheSelectedKernelCalls) {
  workload({"separate_callee", "100"}, {"--kernels", "brief_caller"});
  const double expected = 100.0 * 200'000 * profile.contexts.at(0).setup.sm_count;
  EXPECT_NEAR(cycles_of("shared_callee") / expected, 1, 0.03);
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, SamplesASeparatelyCompiledCallee) {
  workload({"separate_callee", "1000"});
  const double expected = 1000.0 * 4 * 200'000 * profile.contexts.at(0).setup.sm_count;
  EXPECT_NEAR(cycles_of("shared_callee") / expected, 1, 0.03);
  EXPECT_THAT(outcome.err, HasSubstr("spin(cycles)"));
  EXPECT_TRUE(complete()) << outcome.err;
}

TEST_P(EitherWay, KnowsCalleesOnBothSidesOfAnUnload) {
  for (const Command& options : {Command{}, Command{"--trace"}}) {
    workload({"callees_around_reloads"}, options);
    for (const char* name : {"shared_callee", "jit_spin#2", "late_callee"}) {
      EXPECT_NEAR(share_of(profile, name), 0.2, 0.01) << name;
    }
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

TEST_F(GpuByDefault, NamesACalleeThatTheAllowlistLeavesOut) {
  workload({"separate_callee", "1000"}, {"--kernels", "brief_caller"});
  EXPECT_FALSE(complete());
  EXPECT_THAT(outcome.err, HasSubstr("shared_callee"));
}

TEST_F(GpuAtPeriod10, IsNotBiasedByWarpsThatEndEarly) {
  workload({"changing_occupancy", "20"}, {"--kernels", "uneven_warps"});
  const Analysis analysis = analyze(profile);
  Sources sources(profile.code);
  for (const std::string percent : {"12.5", "50.0"}) {
    const auto row = std::ranges::find_if(analysis.lines, [&](const LineRow& line) {
      return sources.excerpt(line.place.file, line.place.line).ends_with(percent + "%");
    });
    ASSERT_NE(row, analysis.lines.end());
    EXPECT_NEAR(100 * share(row->cost.counts, analysis.total.counts), std::stod(percent), 1);
  }
}

TEST_F(GpuAtPeriod10, StatesFirstThatALongLaunchOverflowed) {
  workload({"long_launches"});
  EXPECT_THAT(outcome.err, StartsWith("Loss      The sampling buffer overflowed"));
  EXPECT_LT(assess(profile).coverage, 0.1);
  EXPECT_GT(samples_of(profile, "marathon"), 0);
}

TEST_F(GpuAtPeriod10, ResumesAtACoarserPeriodAfterAnOverflow) {
  workload({"long_launches", "2"});
  EXPECT_THAT(incident_kinds(profile), Contains(IncidentKind::kOverflow));
  EXPECT_THAT(incident_kinds(profile), Contains(IncidentKind::kPeriodCoarsened));
  const double expected = 2 * 4e9 * profile.contexts.at(0).setup.sm_count / 1024;
  EXPECT_NEAR(samples_of(profile, "marathon") / expected, 1, 0.01);
}

// Every other run has a budget so large that edges are as frequent as they can be.
TEST_F(GpuAtPeriod10, FourThreadsNeverDeadlockIn50Runs) {
  setenv("PCSAMPLE_NVDISASM", "false", 1);  // SASS is beside the point, and slow
  for (int run = 0; run < 50; ++run) {
    const bool eager = run % 2 == 1;
    workload({"four_threads", eager ? "64" : "1000"}, {"--overhead-budget", eager ? "1000" : "5"});
    ASSERT_GE(profile.contexts.at(0).totals.windows, 2);
    ASSERT_TRUE(complete()) << outcome.err;
  }
  unsetenv("PCSAMPLE_NVDISASM");
}

// Such a thread passes the gate unseen.
TEST_F(GpuAtPeriod10, AThreadThatOnlyAsksQuestionsNeverDeadlocksAnEdge) {
  workload({"asking_thread"}, {"--overhead-budget", "1000"});
  EXPECT_GE(profile.contexts.at(0).totals.windows, 20);
  EXPECT_TRUE(complete()) << outcome.err;
}

}  // namespace
}  // namespace pcsample::test
