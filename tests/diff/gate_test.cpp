// The gate passes reruns and fails regressions, on recordings and on seeded noise.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "store/profile_reader.h"
#include "tests/diff/made_up.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kLimit = 0.05;

Profile recording(const std::string& name) {
  return read_profile(FIXTURE_DIR "/v1-" + name + ".db");
}

// As if one kernel, or with no name all of them, had run `factor` times as long.
Profile scaled(Profile profile, double factor, const std::string& kernel = "") {
  for (Sample& sample : profile.samples) {
    if (!kernel.empty() && profile.code.functions[sample.function].short_name != kernel) continue;
    sample.counts.weighted *= factor;
    sample.counts.raw = std::llround(static_cast<double>(sample.counts.raw) * factor);
  }
  return profile;
}

Gate gate_of(const Profile& base, const Profile& now) {
  return judge(Compared(base, now).diff, kLimit);
}

std::vector<std::string> failures_of(const Profile& base, const Profile& now) {
  const Compared compared(base, now);
  std::vector<std::string> names;
  for (const GateCheck& check : judge(compared.diff, kLimit).failures) {
    names.push_back(check.kernel == kNone
                        ? "total"
                        : kernel_label(compared.diff, compared.diff.kernels[check.kernel]));
  }
  return names;
}

const std::vector<std::string> kRecordings = {"continuous", "continuous-rerun", "windows"};

TEST(RecordedGate, NoRunOfOneBinaryFailsAgainstAnother) {
  for (const std::string& base : kRecordings) {
    for (const std::string& now : kRecordings) {
      const Compared compared(recording(base), recording(now));
      EXPECT_TRUE(judge(compared.diff, kLimit).passed()) << base << " " << now;
      for (const KernelChange& kernel : compared.diff.kernels) {
        EXPECT_EQ(presence_of(kernel), kInBoth);
        EXPECT_FALSE(kernel.time.beyond_noise()) << base << " " << now;
      }
    }
  }
}

TEST(RecordedGate, TenPercentMoreInAllFails) {
  const Profile first = recording("continuous");
  const Profile second = recording("continuous-rerun");
  EXPECT_THAT(failures_of(first, scaled(second, 1.1)), ElementsAre("total"));
  EXPECT_THAT(failures_of(second, scaled(first, 1.1)), ElementsAre("total"));
}

// Each kernel ran for under 50 ms.
TEST(RecordedGate, TenPercentMoreInOneKernelNeedsLongerRunsAndSaysSo) {
  const Profile base = recording("continuous");
  const Profile now = scaled(recording("continuous-rerun"), 1.1, "fma_chain");
  const Compared compared(base, now);
  const Gate gate = judge(compared.diff, kLimit);
  EXPECT_TRUE(gate.passed());
  EXPECT_THAT(
      describe_resolution(compared.diff, gate),
      testing::AllOf(HasSubstr("too short"), HasSubstr("in fma_chain (which shows +10.0%)")));

  EXPECT_THAT(failures_of(scaled(base, 5), scaled(now, 5)), ElementsAre("fma_chain"));
  const double advised = std::ceil(gate.longer.value_or(0));
  const Gate longer = gate_of(scaled(base, advised), scaled(base, advised));
  EXPECT_TRUE(longer.passed());
  EXPECT_THAT(longer.unresolved, IsEmpty());
}

// Each kernel's ticks are drawn from Poisson's distribution, as for launches shorter than the
// period.
class SeededGate : public testing::Test {
 protected:
  static constexpr int kTrials = 400;

  // How many gates fail if the first kernel grows by `growth`.
  int failures(const std::vector<double>& ticks, double growth) {
    std::vector<MadeKernel> kernels;
    for (size_t i = 0; i < ticks.size(); ++i) kernels.push_back({std::to_string(i), {{"a();"}}});
    const Profile empty = make_profile(kernels);
    const auto run = [&](double factor) {
      Profile profile = empty;
      for (Index i = 0; i < ticks.size(); ++i) {
        const auto drawn = std::poisson_distribution<>(ticks[i] * (i == 0 ? factor : 1))(random_);
        if (drawn > 0) add_samples(profile, i, 0, kWait, drawn * kTick);
      }
      return profile;
    };
    int failed = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const Profile base = run(1);
      failed += gate_of(base, run(1 + growth)).passed() ? 0 : 1;
    }
    RecordProperty("failures_" + std::to_string(++calls_), failed);
    return failed;
  }

 private:
  std::mt19937_64 random_{1};
  int calls_ = 0;
};

// Two are expected at the promised rate, and over six would come by chance once in 200 seeds.
TEST_F(SeededGate, NoiseInManyKernelsSeldomFails) {
  std::vector<double> skewed(300);
  for (size_t i = 0; i < skewed.size(); ++i) skewed[i] = 3000.0 / static_cast<double>(i + 1);
  for (const auto& ticks : {skewed, std::vector(80, 3.0), std::vector(80, 500.0)}) {
    EXPECT_LE(failures(ticks, 0), 3 * kFalseAlarms * kTrials);
  }
}

// These are the lengths that docs/diff.md gives.
TEST_F(SeededGate, TenPercentMoreInOneKernelFails) {
  for (const auto& [kernels, ticks] : {std::pair(1, 4500.0), {6, 6000.0}, {50, 7500.0}}) {
    EXPECT_GE(failures(std::vector(kernels, ticks), 0.1), 0.95 * kTrials) << kernels;
  }
}

Profile two_kernels(uint64_t large, uint64_t small) {
  return make_profile({{"large", {{"a();", large}}}, {"small", {{"b();", small}}}});
}

TEST(Gate, SureGrowthBelowTheLimitPasses) {
  EXPECT_TRUE(gate_of(two_kernels(1e7, 1e7), two_kernels(1.049e7, 1e7)).passed());
  EXPECT_FALSE(gate_of(two_kernels(1e7, 1e7), two_kernels(1.051e7, 1e7)).passed());
}

TEST(Gate, AKernelCountsOnceItHasAHundredthOfARun) {
  EXPECT_THAT(failures_of(two_kernels(1e6, 2000), two_kernels(1e6, 9000)), IsEmpty());
  EXPECT_THAT(failures_of(two_kernels(1e6, 2000), two_kernels(1e6, 11000)), ElementsAre("small"));
}

TEST(Gate, AnAddedKernelCountsInTheTotal) {
  const Profile base = make_profile({{"large", {{"a();", 1'000'000}}}});
  EXPECT_THAT(failures_of(base, two_kernels(1e6, 4e4)), IsEmpty());
  EXPECT_THAT(failures_of(base, two_kernels(1e6, 6e4)), ElementsAre("total"));
}

TEST(Gate, FailsOnWhatItCannotJudge) {
  const Profile whole = two_kernels(1000, 1000);
  Profile partial = whole;
  partial.processes[0].finished = false;
  Profile crashed = whole;
  crashed.run.exit_status = 1;
  for (const auto& [other, why] : {std::pair(partial, "incomplete"),
                                   {make_profile({}), "no samples"},
                                   {crashed, "exit status"}}) {
    for (const Gate& gate : {gate_of(whole, other), gate_of(other, whole)}) {
      EXPECT_FALSE(gate.passed());
      EXPECT_THAT(gate.obstacle, HasSubstr(why));
    }
  }
}

}  // namespace
}  // namespace pcsample::test
