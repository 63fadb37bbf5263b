// --trace and labels on a real GPU.

#include "tests/gpu/on_gpu.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

TEST_P(EitherWay, LabelsNameAndSelectKernels) {
  workload({"labelled", "200"}, {"--trace"});
  EXPECT_TRUE(complete()) << outcome.err;
  EXPECT_THAT(kernel_names(profile), UnorderedElementsAre("advect", "diffuse"));
  EXPECT_NEAR(share_of(profile, "advect"), 0.75, 0.03);
  const TraceSummary trace = summarize_traces(profile, {});
  ASSERT_EQ(trace.labels.size(), 2);
  EXPECT_EQ(trace.labels[0].all.count, 200);
  EXPECT_EQ(trace.labels[1].all.count, 200);
  EXPECT_NEAR(trace.share(trace.labels[0].all), 0.75, 0.02);
  EXPECT_LT(trace.devices.at(0).time.end_ns, profile.run.wall_ns);

  for (const Command& options :
       {Command{"--trace", "-k", "diffuse"}, Command{"--trace", "--nvtx-include", "diffuse"}}) {
    workload({"labelled", "200"}, options);
    EXPECT_THAT(kernel_names(profile), ElementsAre("diffuse"));
  }
}

TEST_P(EitherWay, TracesAHandshakeAResetAndAnExitWithAKernelRunning) {
  workload({"handshake", "3"}, {"--trace"});
  EXPECT_EQ(summarize_traces(profile, {}).kernels.count, 6);
  workload({"device_reset"}, {"--trace"});
  EXPECT_TRUE(complete()) << outcome.err;
  workload({"exit_with_kernel_running"}, {"--trace"});
  EXPECT_THAT(outcome.err, HasSubstr("The trace has no times for 1 of"));
}

TEST_F(GpuByDefault, CountsEveryLaunchOfEightThreadsAndOfLargeGraphs) {
  const std::pair<Command, uint64_t> cases[] = {{{"eight_threads", "20000"}, 160'000},
                                                {{"large_graph", "2000"}, 2'000'000}};
  for (const auto& [arguments, launches] : cases) {
    workload(arguments, {"--trace"});
    EXPECT_EQ(summarize_traces(profile, {}).kernels.count, launches);
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

TEST_F(GpuByDefault, TracesOverlapAndCopies) {
  workload({"eight_streams"}, {"--trace"});
  EXPECT_GT(summarize_traces(profile, {}).overlap.concurrent, 0.8);
  workload({"four_threads", "160"}, {"--trace"});
  const TraceSummary trace = summarize_traces(profile, {});
  const auto copies = std::ranges::find(trace.durations, Activity::kToHost, &DurationRow::activity);
  ASSERT_NE(copies, trace.durations.end());
  EXPECT_EQ(copies->durations.bytes, 4 * 10 * 4096);
}

// The 21st launch of `profiled_region` is the first of its longest.
TEST_F(GpuByDefault, NumbersLaunchesAsLaunchSkipDoes) {
  workload({"profiled_region", "10"}, {"--trace"});
  const std::vector<OperationRow> rows = list_launches(profile, {});
  ASSERT_EQ(rows.size(), 30);
  const auto time_of = [&](size_t i) {
    return static_cast<double>(rows[i].operation->end_ns - rows[i].operation->begin_ns);
  };
  EXPECT_EQ(rows[20].launch, 20);
  EXPECT_NEAR(time_of(20) / time_of(19), 2, 0.1);
}

}  // namespace
}  // namespace pcsample::test
