// The options that choose ranks, GPUs, times and launches, on the simulated GPU.

#include <gmock/gmock.h>

#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Choosing : public FakeRun {
 protected:
  double ms_of(const std::string& kernel) const {
    return samples_of(profile, kernel) /
           per_ms(static_cast<int>(profile.contexts.at(0).setup.period));
  }
};

const Command kTwoGpus = {"launch alpha 1000 10", "second_gpu", "launch beta 1000 30", "sync"};

TEST_F(Choosing, NothingSamplesEachOfAProcesssGpus) {
  for (const char* period : {"auto", "10"}) {
    record({"--period", period}, kTwoGpus);
    ASSERT_EQ(profile.contexts.size(), 2);
    EXPECT_EQ(profile.contexts[1].setup.device, 1);
    EXPECT_NEAR(ms_of("alpha"), 10, 0.01);
    EXPECT_NEAR(ms_of("beta"), 30, 0.01);
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

TEST_F(Choosing, DevicesLeavesTheOthersAloneAndSaysSo) {
  record({"--devices", "1, 4-7"}, kTwoGpus);
  EXPECT_THAT(kernel_names(profile), ElementsAre("beta"));
  EXPECT_EQ(profile.contexts.size(), 1);
  EXPECT_THAT(outcome.err, HasSubstr("Sampling was limited by --devices '1, 4-7'."));
}

TEST_F(Choosing, DelayAndDurationKeepTheMiddleOfTheRun) {
  for (const char* period : {"auto", "10"}) {
    record({"--period", period, "--delay", "1.5", "--duration", "1.5"},
           {"launch alpha 1000 20", "sync", "sleep 1500", "launch beta 1000 20", "sync",
            "sleep 1500", "launch delta 1000 20", "sync"});
    // The hardware keeps its last few hundred samples until it has more.
    EXPECT_NEAR(ms_of("beta"), 20, 0.2);
    EXPECT_THAT(kernel_names(profile), ElementsAre("beta"));
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

TEST_F(Choosing, ADurationMayBeShorterThanTheTimeBetweenTwoWrites) {
  record({"--delay", "3", "--duration", "0.3"}, {"launch alpha 1000 4500", "sync"});
  EXPECT_NEAR(ms_of("alpha"), 300, 200);
}

TEST_F(Choosing, LaunchSkipAndCountTakeExactlyThoseMatchingLaunches) {
  record({"-k", "alpha", "-s", "2", "-c", "3"},
         {"launch alpha 100 2", "launch beta 100 5", "launch alpha 200", "launch alpha 400",
          "launch alpha 800", "launch alpha 1600 5", "sync"});
  EXPECT_EQ(profile.contexts.at(0).setup.period, 11);
  EXPECT_EQ(profile.contexts.at(0).totals.windows, 3);
  EXPECT_NEAR(ms_of("alpha"), 1.4, 0.001);
  EXPECT_EQ(assess(profile).coverage, 1);
}

TEST_F(Choosing, LaunchSkipAloneEstimatesTheRestOfTheRun) {
  record({"-s", "10"}, {"launch alpha 5000 10", "launch alpha 100 500", "sync"});
  EXPECT_NEAR(ms_of("alpha"), 50, 0.1);
  EXPECT_LT(profile.contexts.at(0).totals.windows, 100);
}

TEST_F(Choosing, FirstLaunchTakesOneOfEachKernel) {
  record({"--first-launch"},
         {"launch alpha 300", "launch alpha 100 9", "launch beta 200 9", "sync"});
  EXPECT_NEAR(ms_of("alpha"), 0.3, 0.001);
  EXPECT_NEAR(ms_of("beta"), 0.2, 0.001);
}

TEST_F(Choosing, ProfileFromStartOffFollowsTheProgramsOwnSwitch) {
  const Command steps = {
      "launch alpha 100 5", "profiler 1", "launch beta 100 50", "profiler 0", "launch beta 100 50",
      "launch delta 100",   "sync"};
  record({"--profile-from-start", "off"}, steps);
  EXPECT_THAT(kernel_names(profile), ElementsAre("beta"));
  EXPECT_NEAR(ms_of("beta"), 5, 0.01);
  record({"--period", "10"}, steps);
  EXPECT_NEAR(ms_of("beta"), 10, 0.01);
}

TEST_F(Choosing, MoreThanTheProgramHasIsSaidPlainly) {
  record({"-s", "99"}, {"launch alpha 100 5", "sync"});
  EXPECT_THAT(profile.samples, IsEmpty());
  EXPECT_THAT(outcome.err, HasSubstr("no kernel ran in what was selected"));
}

}  // namespace
}  // namespace pcsample::test
