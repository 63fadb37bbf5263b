// What the ledger charges for launches.

#include "sampler/launch_cost.h"

#include <gtest/gtest.h>

#include "sampler/clock.h"

namespace pcsample {
namespace {

constexpr int64_t kSpanNs = 100 * kMillisecond;

int64_t cost_ns(Traffic traffic) {
  traffic.span_ns = kSpanNs;
  return launch_cost_ns(traffic);
}

TEST(LaunchCost, IsHigherForThreadsThatWaitForEachOther) {
  const int64_t alone_ns = cost_ns({.launches = 10'000, .sleeps = 50});
  const int64_t in_turns_ns = cost_ns({.launches = 10'000, .sleeps = 10'000});
  EXPECT_GT(in_turns_ns, 2 * alone_ns);
  EXPECT_LT(cost_ns({.launches = 50'000, .sleeps = 50'000}), kSpanNs);
}

TEST(LaunchCost, IsNoHigherForAThreadThatSleepsUntilEachKernelIsDone) {
  EXPECT_EQ(cost_ns({.launches = 2000, .sleeps = 2000}), cost_ns({.launches = 2000}));
}

TEST(LaunchCost, OfTracingIsHigherWhileThreadsWaitForEachOther) {
  const auto tracing_ns = [](int64_t sleeps) {
    return cost_ns({.launches = 6000, .sleeps = sleeps, .traced = true}) -
           cost_ns({.launches = 6000, .sleeps = sleeps});
  };
  EXPECT_GT(tracing_ns(0), 0);
  EXPECT_GT(tracing_ns(6000), tracing_ns(0));
}

TEST(LaunchCost, IsTheSameShareOnAHostThatLaunchesFaster) {
  EXPECT_EQ(cost_ns({.launches = 10'000}), 2 * cost_ns({.launches = 5000}));
  EXPECT_NEAR(cost_ns({.launches = 40'000}), cost_ns({.launches = 25'000}), 1);
}

TEST(LaunchCost, IsHigherInAFramework) {
  for (const Traffic& plain :
       {Traffic{.launches = 1}, {.launches = 1, .traced = true}, {.watched_calls = 1}}) {
    Traffic in_framework = plain;
    in_framework.framework = true;
    EXPECT_GT(cost_ns(in_framework), 3 * cost_ns(plain));
  }
}

TEST(LaunchCost, HasAFetchAsFarAsALaunchIsLikelyToMeetIt) {
  constexpr int64_t kFetchNs = 10 * kMillisecond;
  const auto stalled_ns = [](int64_t launches) {
    return cost_ns({.launches = launches, .fetch_ns = kFetchNs}) - cost_ns({.launches = launches});
  };
  EXPECT_EQ(stalled_ns(0), 0);
  EXPECT_EQ(stalled_ns(1), kFetchNs / 10);
  EXPECT_EQ(stalled_ns(1000), kFetchNs);
}

// Each batch lasts 1000 ns, in which the full GPU makes 1000 samples.
class Delay : public testing::Test {
 protected:
  Delay() { batch.contexts = {{.setup = {.sm_count = 32, .clock_khz = 1'000'000, .period = 5}}}; }

  int64_t after(uint64_t samples, int64_t cost_ns = 100) {
    batch.contexts[0].totals.received += samples;
    batch.begun_ns = std::exchange(batch.written_ns, batch.written_ns + 1000);
    return delay.of(cost_ns, batch);
  }

  Batch batch;
  LaunchDelay delay;
};

TEST_F(Delay, FallsOnceTheGpuIsMoreThanHalfFull) {
  EXPECT_EQ(after(0), 100);
  EXPECT_EQ(after(500), 100);
  EXPECT_EQ(after(900), 20);
  EXPECT_EQ(after(1100), 0);
  EXPECT_EQ(after(500, 700), 500);
}

TEST_F(Delay, IsWholeIfAnotherGpuIsIdleOrNoneIsSampled) {
  batch.contexts.push_back(batch.contexts[0]);
  EXPECT_EQ(after(1000), 100);
  batch.contexts.clear();
  EXPECT_EQ(delay.of(100, batch), 100);
}

TEST_F(Delay, GoesByTheWeightedSamplesInWindows) {
  batch.samples = {{.counts = {.raw = 10, .weighted = 10}}, {.counts = {.weighted = 890}}};
  EXPECT_EQ(after(10), 20);
}

TEST_F(Delay, IsNoMoreThanTheTimeInWhichATracedGpuRanNothing) {
  std::vector<DeviceTime>& devices = batch.trace.emplace().devices;
  devices = {{.begin_ns = 200, .end_ns = 1000, .kernels_ns = 400}};
  EXPECT_EQ(after(100), 100);
  devices = {{.begin_ns = 200, .end_ns = 1500, .kernels_ns = 890}};
  EXPECT_EQ(after(100), 20);
  // Nothing new has been told of.
  EXPECT_EQ(after(100), 100);
}

TEST_F(Delay, MayExceedTheIdleTimeOfATracedGpuThatIsMostlyIdle) {
  batch.trace.emplace().devices = {{.begin_ns = 0, .end_ns = 1000, .kernels_ns = 400}};
  EXPECT_EQ(after(100, 750), 750);
}

}  // namespace
}  // namespace pcsample
