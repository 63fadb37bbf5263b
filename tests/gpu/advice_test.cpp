// The slow-and-fixed pairs on a real GPU: the advice is right, and following it pays.

#include "tests/causes/checks.h"
#include "tests/support/sandbox.h"

namespace pcsample::test {
namespace {

class SlowAndFixed : public testing::TestWithParam<PlantedPair> {};
INSTANTIATE_TEST_SUITE_P(Gpu, SlowAndFixed, testing::ValuesIn(planted_pairs()),
                         [](const auto& test) { return test.param.name; });

TEST_P(SlowAndFixed, TheFirstAdviceIsThePlantedOneAndTheFixRemovesIt) {
  if (!std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "no NVIDIA GPU";
  const PlantedPair& pair = GetParam();
  const Sandbox box;
  // The program fails if the two kernels disagree.
  const Outcome outcome = box.pcsample({built("kernels/bin/pairs"), pair.name});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Profile profile = box.profile();
  const Analysis analysis = analyze(profile);
  const Explainer explainer(analysis);
  const Index slow = kernel_named(profile, pair.name + "_slow");
  const Index fixed = kernel_named(profile, pair.name + "_fixed");
  expect_advice_only_before_the_fix(profile, pair, explainer.explain(slow),
                                    explainer.explain(fixed));

  // Advice must not be gone merely for want of samples.
  EXPECT_GT(analysis.row_of(fixed).evidence.ticks, 50);
  EXPECT_LT(analysis.row_of(fixed).sm_ns, 0.9 * analysis.row_of(slow).sm_ns);
}

}  // namespace
}  // namespace pcsample::test
