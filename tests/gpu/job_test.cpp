// Chosen launches, ranks and `pcsample doctor` on a real GPU.

#include "tests/gpu/on_gpu.h"

namespace pcsample::test {
namespace {

using testing::Each;
using testing::HasSubstr;

// `profiled_region` launches `tick` on every SM for 1, 2 and 4 million cycles, ten times each, and
// has the profiler on for the middle ten.
TEST_F(GpuByDefault, SamplesExactlyTheChosenLaunches) {
  const std::pair<Command, double> cases[] = {{{"--profile-from-start", "off"}, 20e6},
                                              {{"-s", "19", "-c", "2"}, 6e6},
                                              {{"--first-launch"}, 1e6}};
  for (const auto& [options, cycles] : cases) {
    SCOPED_TRACE(options.front());
    workload({"profiled_region", "10"}, options);
    EXPECT_NEAR(cycles_of("tick") / (cycles * profile.contexts.at(0).setup.sm_count), 1, 0.03);
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

TEST_F(GpuByDefault, FourRanksOnOneGpuAllFinishAndOneIsSampled) {
  outcome = box.pcsample({"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4",
                          built("kernels/bin/workloads"), "compute_bound"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  profile = box.profile();
  EXPECT_EQ(ranks(), 4);
  EXPECT_THAT(incident_kinds(profile),
              testing::AllOf(testing::SizeIs(3), Each(IncidentKind::kSharedGpu)));
  EXPECT_GT(samples_of(profile, "fma_chain"), 0);
  EXPECT_THAT(outcome.err, HasSubstr("Left out, because rank "));
}

TEST_F(GpuByDefault, DoctorFindsThatSamplingWorks) {
  outcome = box.pcsample({"doctor"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("ok: GPU 0 gave"));
}

}  // namespace
}  // namespace pcsample::test
