// Python's GPU stacks. Each test is skipped where its package is not installed.

#include "report/sources.h"
#include "tests/gpu/on_gpu.h"

namespace pcsample::test {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::HasSubstr;

class Python : public GpuByDefault {
 protected:
  bool lacks(const std::string& package) const {
    return box.run({"python3", "-c",
                    "import sys, importlib.util as u; sys.exit(not u.find_spec(sys.argv[1]))",
                    package})
               .status != 0;
  }

  void run(const Command& before, const std::string& stack) {
    outcome = box.pcsample(before + Command{built("kernels/bin/python_stacks.py"), stack});
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    EXPECT_EQ(outcome.figure("done"), 1);
    profile = box.profile();
  }

  const Function& hottest() const {
    return profile.code.functions.at(analyze(profile).kernels.at(0).kernel);
  }
};

struct Stack {
  const char* name;
  const char* package;
  const char* kernel;  // a part of the hottest one's mangled name
};

class EachStack : public Python, public testing::WithParamInterface<Stack> {};
INSTANTIATE_TEST_SUITE_P(
    Gpu, EachStack,
    testing::Values(Stack{"eager", "torch", "gemm"}, Stack{"compiled", "torch", "triton_poi"},
                    Stack{"graphed", "torch", "sin"}, Stack{"with_cupy", "cupy", "cupy_sin"},
                    Stack{"with_numba", "numba", "halve"}, Stack{"with_jax", "jax", "fusion"}),
    [](const auto& test) { return test.param.name; });

TEST_P(EachStack, IsSampledAndTracedWithItsSass) {
  if (lacks(GetParam().package)) GTEST_SKIP() << GetParam().package << " is not installed";
  run({"--trace", "python3"}, GetParam().name);
  EXPECT_TRUE(complete()) << outcome.err;
  EXPECT_THAT(hottest().mangled_name, HasSubstr(GetParam().kernel));
  EXPECT_EQ(hottest().sass_problem, "");
  EXPECT_GT(summarize_traces(profile, {}).kernels.count, 10);
}

TEST_F(Python, FindsATritonKernelsHotLineInEachVariant) {
  if (lacks("triton")) GTEST_SKIP() << "triton is not installed";
  run({"--kernels", "waves", "python3"}, "autotuned");
  const Analysis analysis = analyze(profile);
  ASSERT_EQ(analysis.kernels.size(), 2);
  Sources sources(profile.code);
  for (const KernelRow& kernel : analysis.kernels) {
    const Place place = std::ranges::find(analysis.lines, kernel.kernel, &LineRow::kernel)->place;
    EXPECT_THAT(sources.excerpt(place.file, place.line), HasSubstr("# hot"));
  }
}

TEST_F(Python, RunsUnderTorchrunWithItsRanksAndRanges) {
  if (lacks("torch")) GTEST_SKIP() << "torch is not installed";
  run({"--trace", "python3", "-m", "torch.distributed.run", "--standalone", "--nproc-per-node",
       "2"},
      "eager");
  EXPECT_EQ(ranks(), 2);
  EXPECT_THAT(incident_kinds(profile), Contains(IncidentKind::kSharedGpu));
  EXPECT_THAT(hottest().short_name, testing::StartsWith("product"));
}

TEST_F(Python, SurvivesTorchProfilerAndNamesTheConflict) {
  if (lacks("torch")) GTEST_SKIP() << "torch is not installed";
  for (const Command& before : {Command{"python3"}, Command{"--trace", "python3"}}) {
    run(before, "own_profiler");
    // Whichever comes second is refused, and says so.
    EXPECT_THAT(outcome.err, AnyOf(HasSubstr("another tool already uses CUPTI"),
                                   HasSubstr("MULTIPLE_SUBSCRIBERS")));
    if (complete()) {
      EXPECT_THAT(hottest().mangled_name, HasSubstr("gemm"));
    }
  }
}

}  // namespace
}  // namespace pcsample::test
