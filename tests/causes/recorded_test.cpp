// Causes and advice for the profiles of `hotspots` that were recorded on an H200.

#include <future>

#include "analysis/causes/sass.h"
#include "store/profile_reader.h"
#include "tests/causes/checks.h"

namespace pcsample::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Recorded : public testing::TestWithParam<const char*> {
 protected:
  Explanation explain(const std::string& kernel) const {
    return explainer.explain(kernel_named(profile, kernel));
  }

  Profile profile =
      read_profile(std::string(SOURCE_DIR "/tests/fixtures/v1-") + GetParam() + ".db");
  const Analysis analysis = analyze(profile);
  const Explainer explainer{analysis};
};
INSTANTIATE_TEST_SUITE_P(H200, Recorded,
                         testing::Values("continuous", "continuous-rerun", "windows"));

TEST_P(Recorded, BlameIsConservedAndEveryWaitIsTraced) {
  for (const KernelRow& kernel : analysis.kernels) {
    SCOPED_TRACE(profile.code.functions[kernel.kernel].short_name);
    const Explanation explanation = explainer.explain(kernel.kernel);
    EXPECT_EQ(explanation.problem, "");
    expect_blame_conserved(explanation, kernel);
    // The hardware now and then reports such a wait at a ULDC that waits on no scoreboard.
    std::map<Index, uint64_t> strays;
    for (const Sample& sample : profile.samples) {
      const Function& function = profile.code.functions[sample.function];
      if (sample.function == kernel.kernel &&
          instruction_at(function, sample.offset).sass == "ULDC UR4, c[0x0][0x0]") {
        strays[sample.stall] += sample.counts.raw;
      }
    }
    std::map<Index, uint64_t> traced;
    for (const Blame& blame : explanation.blames) traced[blame.stall] += blame.counts.raw;
    for (const auto& [stall, counts] : kernel.cost.stalls) {
      const std::string& reason = profile.stalls[stall];
      const bool traceable =
          reason.ends_with("_scoreboard") || reason == "barrier" || reason == "drain";
      EXPECT_EQ(traced[stall], traceable ? counts.raw - strays[stall] : 0) << reason;
    }
  }
}

TEST_P(Recorded, TheCostliestCauseIsThePlantedInstruction) {
  const std::map<std::string, std::string> planted = {{"pointer_chase", "LDG"},
                                                      {"bank_conflicts", "LDS"},
                                                      {"unbalanced_barrier", "BAR"},
                                                      {"atomics", "ATOMG"}};
  for (const auto& [name, opcode] : planted) {
    const Explanation explanation = explain(name);
    const InstructionRow& top = explanation.instructions.at(0);
    const Function& function = profile.code.functions[top.kernel];
    EXPECT_EQ(parse_operation(instruction_at(function, top.offset).sass).opcode, opcode);
    EXPECT_THAT(text_at(profile, explanation.lines.at(0).place), HasSubstr("// hot: "));
  }
}

TEST_P(Recorded, TheFirstAdviceNamesThePlantedProblemAndLine) {
  const std::map<std::string, std::string> planted = {{"pointer_chase", "load-latency"},
                                                      {"fma_chain", "dependent-chain"},
                                                      {"bank_conflicts", "bank-conflicts"},
                                                      {"unbalanced_barrier", "barrier-imbalance"},
                                                      {"atomics", "atomics"},
                                                      {"uncoalesced", "uncoalesced-access"}};
  for (const auto& [name, id] : planted) {
    const Explanation explanation = explain(name);
    ASSERT_THAT(advice_ids(explanation), ElementsAre(id)) << name;
    const Advice& advice = explanation.advice[0];
    EXPECT_THAT(text_at(profile, advice.place), HasSubstr("// hot: ")) << name;
    EXPECT_GT(advice.of_kernel.low, 0.5) << name;
  }
}

TEST_P(Recorded, EvidenceTellsWhatTheSourceSays) {
  EXPECT_THAT(explain("uncoalesced").advice.at(0).evidence, HasSubstr("1024 bytes apart"));
  EXPECT_THAT(explain("atomics").advice.at(0).evidence, HasSubstr("use one address"));
}

TEST_P(Recorded, AShortKernelGetsAdviceOnlyAtTheFinePeriod) {
  const Index kernel = kernel_named(profile, "link_at_random");
  const bool in_windows = profile.contexts[0].setup.mode == Mode::kWindows;
  EXPECT_EQ(analysis.row_of(kernel).evidence.ticks > 100, in_windows);
  EXPECT_EQ(explainer.explain(kernel).advice.empty(), !in_windows);
}

TEST_P(Recorded, TheTopAdviceIsTheBestOfAllButTinyKernels) {
  std::vector<double> all;
  for (const KernelRow& kernel : analysis.kernels) {
    if (share(kernel.cost.counts, analysis.total.counts) < 0.01) continue;
    for (const Advice& one : explainer.explain(kernel.kernel).advice)
      all.push_back(one.of_run.value);
  }
  std::ranges::sort(all, std::greater());
  for (const size_t count : {0, 1, 3, 100}) {
    const std::vector<Advice> top = explainer.top_advice(count);
    ASSERT_EQ(top.size(), std::min(count, all.size()));
    for (size_t i = 0; i < top.size(); ++i) EXPECT_EQ(top[i].of_run.value, all[i]);
  }
}

TEST_P(Recorded, ALoopHoldsNearlyAllOfItsKernel) {
  const Explanation explanation = explain("atomics");
  ASSERT_EQ(explanation.loops.size(), 1);
  const Loop& loop = explanation.loops[0];
  EXPECT_THAT(text_at(profile, loop.place), HasSubstr("for (int step"));
  const KernelRow& kernel = analysis.row_of(kernel_named(profile, "atomics"));
  EXPECT_GT(share(loop.cost.counts, kernel.cost.counts), 0.99);
}

TEST_P(Recorded, KernelsCanBeExplainedFromSeveralThreads) {
  std::vector<std::future<Explanation>> results(4 * analysis.kernels.size());
  const auto row = [&](size_t i) { return analysis.kernels[i / 4]; };
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = std::async(std::launch::async, &Explainer::explain, &explainer, row(i).kernel);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const Explanation explanation = results[i].get();
    EXPECT_EQ(explanation.problem, "");
    expect_blame_conserved(explanation, row(i));
  }
}

TEST_P(Recorded, ADamagedCubinCostsOnlyCauses) {
  for (StoredCubin& cubin : profile.cubins) cubin.packed.resize(cubin.packed.size() / 2);
  const Explanation explanation = explain("atomics");
  EXPECT_THAT(explanation.problem, HasSubstr("the stored cubin is damaged"));
  EXPECT_THAT(explanation.blames, IsEmpty());
  EXPECT_THAT(explanation.advice, IsEmpty());
  EXPECT_EQ(explanation.loops.size(), 1);
  expect_blame_conserved(explanation, analysis.row_of(kernel_named(profile, "atomics")));
}

TEST_P(Recorded, MissingSassCostsOnlyCauses) {
  const Index kernel = kernel_named(profile, "bank_conflicts");
  profile.code.functions[kernel].sass_problem = "nvdisasm was not found";
  const Explanation explanation = explainer.explain(kernel);
  EXPECT_THAT(explanation.problem, HasSubstr("without SASS: nvdisasm was not found"));
  EXPECT_EQ(explanation.resources.value().shared_bytes, sizeof(unsigned) * 32 * 32);
  expect_blame_conserved(explanation, analysis.row_of(kernel));
}

}  // namespace
}  // namespace pcsample::test
