// The sampler's decisions, in simulated time.

#include <gmock/gmock.h>

#include <functional>

#include "base/hash.h"
#include "sampler/clock.h"
#include "sampler/cubin_cache.h"
#include "sampler/estimate.h"
#include "sampler/pacer.h"
#include "sampler/plan.h"
#include "sampler/recorder.h"
#include "tests/sampler/simulation.h"
#include "tests/support/sandbox.h"

namespace pcsample {
namespace {

Setup planned(uint32_t sm_count, std::optional<uint32_t> period, bool framework = false) {
  Setup setup{.sm_count = sm_count, .clock_khz = 1'980'000};
  plan_sampling(setup, {.period = period, .framework = framework});
  return setup;
}

TEST(Plan, WritesSoonWhileYoungUnlessFetchingIsDearAndAlwaysWithinASecond) {
  EXPECT_EQ(flush_gap_ns(0, 0), 100 * kMillisecond);
  EXPECT_EQ(flush_gap_ns(2 * kSecond, kMillisecond), 500 * kMillisecond);
  EXPECT_EQ(flush_gap_ns(0, 6 * kMillisecond), 600 * kMillisecond);
  EXPECT_LT(flush_gap_ns(0, kSecond), kSecond);
  EXPECT_LT(flush_gap_ns(3600 * kSecond, 0), kSecond);
}

TEST(Plan, FollowsTheRateAtWhichTheGpuMakesSamples) {
  EXPECT_EQ(planned(132, {}).period, 17);
  EXPECT_EQ(planned(20, {}).period, 14);
  EXPECT_EQ(planned(132, {}, true).period, 19);
  EXPECT_EQ(planned(132, 17, true).period, 17);
  EXPECT_EQ(planned(132, 15).mode, Mode::kContinuous);
  EXPECT_EQ(planned(132, 14).mode, Mode::kWindows);
  EXPECT_EQ(planned(20, 13).mode, Mode::kContinuous);
}

TEST(Plan, CoarsensNoFurtherThanAWindowNeeds) {
  EXPECT_EQ(period_to_fit(planned(132, 10), 10, 40 * kMillisecond), 12);
  EXPECT_EQ(period_to_fit(planned(132, 10), 10, 3600 * kSecond), 17);
  EXPECT_EQ(period_to_fit(planned(132, 10), 12, kMillisecond), 13);
}

TEST(Estimate, WindowsShareTheLaunchesBetweenThemExceptTheFirst) {
  Estimate estimate;
  Correction out;
  estimate.observe(window_of(100), 1, out);
  for (int i = 0; i < 4; ++i) estimate.skip();
  estimate.settle(out);
  EXPECT_EQ(sum_of(out), 4 * 100);
  estimate.observe(window_of(20), 2, out);
  EXPECT_EQ(sum_of(out), 4 * 10);
  for (int i = 0; i < 6; ++i) estimate.skip();
  estimate.settle(out);
  estimate.observe(window_of(30), 1, out);
  EXPECT_EQ(sum_of(out), 4 * 10 + 3 * 10 + 3 * 30);
}

TEST(Estimate, ADoubtedWindowCountsOnlyUntilASoundOneComes) {
  Estimate estimate;
  Correction out;
  estimate.doubt(window_of(5000), 1, 1);
  estimate.skip();
  estimate.settle(out);
  EXPECT_EQ(sum_of(out), 0);
  EXPECT_EQ(estimate.unrepresented(), 2);
  estimate.observe(window_of(10), 1, out);
  EXPECT_EQ(sum_of(out), -5000 + 2 * 10);
  EXPECT_EQ(out.observed, -5000);
  EXPECT_EQ(estimate.unrepresented(), 0);
}

TEST(Pacer, HoldsTheBudgetAndUsesMostOfIt) {
  for (const double budget : {0.01, 0.05, 0.2}) {
    for (const int64_t duration_ns : {5'000, 100'000, 1'000'000}) {
      for (const size_t kernels : {1, 30}) {
        Simulation run(budget, 1);
        for (size_t i = 0; run.gpu_ns < 60 * kSecond; ++i) run.launch(i % kernels, duration_ns);
        EXPECT_LE(run.overhead(), budget) << duration_ns << " ns, " << kernels << " kernels";
        EXPECT_GE(run.overhead(), budget / 2) << duration_ns << " ns, " << kernels << " kernels";
      }
    }
  }
}

TEST(Pacer, GivesEachOfTwoPhasesMoreThanItsFirstLaunchWithinTheBudget) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Simulation run(0.05, seed);
    for (size_t i = 0; i < 2000; ++i) run.launch(i / 1000, kMillisecond);
    EXPECT_GE(run.kernels[0].account.windows, 2);
    EXPECT_GE(run.kernels[1].account.windows, 2);
    EXPECT_LE(run.overhead(), 0.05);
  }
}

TEST(Pacer, WeightsAreRightOnAverageForLaunchesThatAlternateInSize) {
  constexpr int kSeeds = 100;
  double sum = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Simulation run(0.05, seed);
    for (int i = 0; i < 100'000; ++i) run.launch(0, i % 2 == 0 ? 500'000 : 5'000);
    sum += run.estimate_over_truth(0);
  }
  EXPECT_NEAR(sum / kSeeds, 1, 0.04);
}

TEST(Pacer, WeightsAreRightOnAverageForRareLargeLaunchesOnOneGrid) {
  constexpr int kSeeds = 400;
  double sum = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Simulation run(0.5, seed);
    std::minstd_rand random(seed + 1);
    for (int i = 0; i < 20'000; ++i) run.launch(0, random() % 100 == 0 ? 500'000 : 5'000);
    sum += run.estimate_over_truth(0);
  }
  EXPECT_NEAR(sum / kSeeds, 1, 0.08);
}

TEST(Pacer, WeightsFollowLaunchesThatChangeOverTheRun) {
  constexpr int kSeeds = 100;
  constexpr int kLaunches = 20'000;
  const auto mean_ratio = [](const std::function<int64_t(int)>& duration_ns) {
    double sum = 0;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      Simulation run(0.05, seed);
      for (int i = 0; i < kLaunches; ++i) run.launch(0, duration_ns(i));
      sum += run.estimate_over_truth(0);
    }
    return sum / kSeeds;
  };
  EXPECT_NEAR(mean_ratio([](int i) { return 5'000 + 25 * i; }), 1, 0.01);
  EXPECT_NEAR(mean_ratio([](int i) { return i == 0 ? 5'000'000 : 50'000; }), 1, 0.01);
  EXPECT_NEAR(mean_ratio([](int i) { return i < kLaunches / 2 ? 500'000 : 5'000; }), 1, 0.01);
  EXPECT_NEAR(mean_ratio([](int i) { return i < kLaunches / 2 ? 5'000 : 500'000; }), 1, 0.1);
}

// As in a factorization, where each launch has less left to do, and another kernel ends the loop.
TEST(Pacer, WeightsDoNotLeanToTheEndOfAShortLoop) {
  for (const int length : {4, 64, 1000}) {
    constexpr int kSeeds = 20;
    double sum = 0;
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      Simulation run(0.5, seed);
      for (int i = 0; i < 400'000; ++i) {
        run.launch(0, 20'000 * (length - i % length) / length);
        if ((i + 1) % length == 0) run.launch(1, 1000);
      }
      sum += run.estimate_over_truth(0);
    }
    EXPECT_NEAR(sum / kSeeds, 1, 0.03) << length;
  }
}

TEST(Pacer, OnlyAKernelsFirstWindowGoesOverTheBudget) {
  Pacer pacer(0.05, 1);
  pacer.spent(kSecond, kSecond);
  Pacer::Account kernel{.guaranteed = true};
  Pacer::Account graph;
  EXPECT_TRUE(pacer.launch(kernel, kSecond));
  EXPECT_FALSE(pacer.launch(graph, kSecond));
  EXPECT_TRUE(pacer.launch(graph, 30 * kSecond));
}

TEST(Pacer, WaitsInVainAreBounded) {
  for (const bool in_order : {false, true}) {
    Pacer pacer(0.05, 1);
    int64_t waited_ns = 0;
    for (int64_t now_ns = 0; now_ns < 100 * kSecond; now_ns += kMillisecond) {
      const int64_t wait_ns = pacer.patience(now_ns, in_order).value_or(0);
      waited_ns += wait_ns;
      pacer.waited_in_vain(wait_ns, now_ns += wait_ns);
    }
    EXPECT_NEAR(waited_ns, (in_order ? 5 : 2) * kSecond + 0.05 * 100 * kSecond, 0.3 * kSecond);
  }
}

TEST(Pacer, WaitsLongerBehindAQueueOfKnownLength) {
  Pacer pacer(0.05, 1);
  Pacer::Account account{.windows = 5, .mean = {kSecond, 10 * kMillisecond}};
  for (int i = 0; i < 1000; ++i) pacer.launch(account, 0);
  EXPECT_GT(pacer.patience(0, false).value_or(0), 10 * kSecond);
}

TEST(Recorder, ChargesLaunchesOnlyWhileTheGpuHasTimeToSpare) {
  for (const bool busy : {false, true}) {
    const test::Sandbox box;
    Recorder recorder(box.path(""), {});
    const Index context = recorder.add_context(planned(132, 17));
    recorder.add(context, {.received = busy ? 1'000'000'000U : 0}, {});
    recorder.charge(&Ledger::launches_ns, 10);
    recorder.flush(Recorder::Flush::kLast);
    const Batch batch = PartReader(list_parts(box.path("")).at(0)).next().value();
    EXPECT_EQ(batch.process.ledger.launches_ns, busy ? 0 : 10);
  }
}

TEST(CubinCache, KeepsALargeCubinWhole) {
  std::string image(3 << 20, 'a');
  image.back() = 'z';
  CubinCache cache;
  cache.load(content_hash(image), image);
  EXPECT_TRUE(std::string_view(cache.take(content_hash(image)).value()) == image);
}

TEST(CubinCache, GivesACubinOnceAndForgetsOneThatWasUnloadedUnsampled) {
  CubinCache cache;
  for (const char* image : {"sampled", "twice", "twice", "unloaded"}) {
    cache.load(content_hash(image), image);
  }
  cache.unload(content_hash("twice"), 0);
  cache.unload(content_hash("unloaded"), 0);
  EXPECT_EQ(cache.take(content_hash("sampled")), "sampled");
  cache.load(content_hash("sampled"), "sampled");
  EXPECT_EQ(cache.take(content_hash("sampled")), std::nullopt);
  cache.expire(60 * kSecond);
  EXPECT_EQ(cache.take(content_hash("twice")), "twice");
  EXPECT_EQ(cache.take(content_hash("unloaded")), std::nullopt);
  EXPECT_EQ(cache.peak_bytes(), 20);
}

}  // namespace
}  // namespace pcsample
