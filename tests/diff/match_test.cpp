// Kernels and lines are found again in another build, and their times compared.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "tests/diff/made_up.h"

namespace pcsample::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// "scale +10.0%" for each kernel.
std::vector<std::string> kernels_of(const Compared& compared) {
  std::vector<std::string> rows;
  for (const KernelChange& kernel : compared.diff.kernels) {
    rows.push_back(kernel_label(compared.diff, kernel) + " " +
                   change_text(kernel.time, presence_of(kernel)));
  }
  return rows;
}

// "3>5 +10.0%" for line 3 that is now line 5.
std::vector<std::string> lines_of(const Compared& compared) {
  std::vector<std::string> rows;
  for (const LineChange& line : compared.diff.lines) {
    rows.push_back(fmt::format("{}>{} {}", line.places[kBase].value_or(Place{}).line,
                               line.places[kNew].value_or(Place{}).line,
                               change_text(line.time, presence_of(line))));
  }
  return rows;
}

auto has_notice(const std::string& words) {
  return Contains(Field(&Notice::text, HasSubstr(words)));
}

MadeKernel kernel(const std::string& mangled, uint64_t ticks, const std::string& text = "work();") {
  return {mangled, {{text, ticks}}};
}

TEST(KernelMatch, IgnoresShortNamesThatAnotherKernelLengthened) {
  EXPECT_THAT(
      kernels_of({make_profile({kernel("_Z5scaleIfEvv", 1000)}),
                  make_profile({kernel("_Z5scaleIdEvv", 500), kernel("_Z5scaleIfEvv", 1100)})}),
      UnorderedElementsAre("scale → scale<float> +10.0%", "scale<double> added"));
}

// These manglings are nvcc 13.0's, but for the hashes.
TEST(KernelMatch, IgnoresTheHashesThatABuildPutsInNames) {
  const auto build = [](const std::string& hash, uint64_t ticks) {
    return make_profile(
        {kernel("_ZN32_GLOBAL__N__" + hash + "_4_n_cu_main4anonEPi", ticks),
         kernel("__nv_static_21__" + hash + "_4_n_cu_main__Z4statPi", ticks),
         kernel("_Z4eachIZN30_INTERNAL_" + hash + "_4_n_cu_main3oneEPiEUliE_EvT_", ticks),
         kernel("_Z4eachIZN30_INTERNAL_" + hash + "_4_n_cu_main3twoEPiEUliE_EvT_", 2 * ticks)});
  };
  EXPECT_THAT(kernels_of({build("f7eb96fa", 1000), build("0123abcd", 1100)}),
              testing::AllOf(testing::SizeIs(4), testing::Each(testing::EndsWith(" +10.0%"))));
}

TEST(KernelMatch, FollowsLambdasThatANewOneRenumbered) {
  const auto lambda = [](const std::string& number, uint64_t ticks, const std::string& text) {
    return kernel("_Z4eachIZ4mainEUliE" + number + "_EvT_", ticks, text);
  };
  const Compared compared(
      make_profile({lambda("", 1000, "a();"), lambda("0", 4000, "b();")}),
      make_profile({lambda("", 50, "c();"), lambda("0", 1000, "a();"), lambda("1", 4000, "b();")}));
  EXPECT_THAT(lines_of(compared), UnorderedElementsAre("0>1 added", "1>2 +0.0%", "2>3 +0.0%"));
}

TEST(KernelMatch, FollowsAChangeOfParametersOrTemplateArguments) {
  EXPECT_THAT(
      kernels_of({make_profile({kernel("_Z4copyPf", 1000), kernel("_Z4tileILi16EEvv", 1000),
                                kernel("gone", 10)}),
                  make_profile({kernel("_Z4copyPfi", 500), kernel("_Z4tileILi32EEvv", 800)})}),
      ElementsAre("copy -50.0%", "tile -20.0%", "gone removed"));
}

TEST(KernelMatch, GuessesNothingAmongSeveralCandidates) {
  EXPECT_THAT(kernels_of({make_profile({kernel("_Z4tileILi16EEvv", 900)}),
                          make_profile(
                              {kernel("_Z4tileILi32EEvv", 800), kernel("_Z4tileILi64EEvv", 700)})}),
              ElementsAre("tile removed", "tile<32> added", "tile<64> added"));
}

TEST(KernelMatch, AddsUpTheCubinsThatDefineOneName) {
  EXPECT_THAT(kernels_of({make_profile({kernel("jit", 1000)}),
                          make_profile({kernel("jit", 300), kernel("jit", 700)})}),
              ElementsAre("jit → jit#1 and 1 more +0.0%"));
}

TEST(KernelMatch, AChoiceNeedsItsKernelInOnlyOneProfile) {
  const Profile base = make_profile({kernel("kept", 100), kernel("gone", 100)});
  const Profile now = make_profile({kernel("kept", 100), kernel("fresh", 100)});
  EXPECT_THAT(kernels_of({base, now, {{"fresh"}}}), ElementsAre("fresh added"));
  EXPECT_THAT(kernels_of({base, now, {{}, {"gone", "fresh"}}}), ElementsAre("kept +0.0%"));
  EXPECT_THROW(Compared(base, now, {{"neither"}}), Error);
}

TEST(KernelMatch, LeavesOutWhatOneRunDidNotSelect) {
  Profile narrow = make_profile({kernel("one", 100)});
  narrow.run.kernels = {"one"};
  const Compared compared(narrow, make_profile({kernel("one", 100), kernel("two", 900)}));
  EXPECT_THAT(kernels_of(compared), ElementsAre("one +0.0%"));
  EXPECT_EQ(compared.diff.total.delta_ns(), 0);
  EXPECT_THAT(compared.diff.notices, has_notice("selected different kernels"));
}

TEST(KernelMatch, APairComparesTwoVariantsInOneProfile) {
  const Profile both = make_profile({{"slow", {{"load();", 200}, {"strided();", 800}}},
                                     {"fast", {{"load();", 200}, {"tiled();", 100}}},
                                     kernel("other", 5000)});
  const Compared compared(both, both, {.pair = {{{{"slow"}, {"fast"}}}}});
  EXPECT_THAT(kernels_of(compared), ElementsAre("slow → fast -70.0%"));
  EXPECT_THAT(lines_of(compared), ElementsAre("2>0 removed", "0>4 added", "1>3 +0.0%"));
}

TEST(LineMatch, SurvivesShiftsIndentationCommentsAndAMovedCheckout) {
  EXPECT_THAT(
      lines_of({make_profile({{"k", {{"a = b;", 100}, {"c = d;", 200}}}}),
                make_profile({{"k", {{"// why", 0, ""}, {"  c=d;", 200}, {"a = b;  // so", 150}}}},
                             "/elsewhere/renamed.cu")}),
      ElementsAre("1>3 +50.0%", "2>2 +0.0%"));
}

TEST(LineMatch, TellsIdenticalLinesApartByTheirNeighbours) {
  const std::vector<MadeLine> old = {{"a();"}, {"sync();", 100}, {"b();"}, {"sync();", 900}};
  std::vector<MadeLine> edited = {{"z();"}, {"sync();", 30}};
  edited.insert(edited.end(), old.begin(), old.end());
  EXPECT_THAT(lines_of({make_profile({{"k", old}}), make_profile({{"k", edited}})}),
              UnorderedElementsAre("0>2 added", "2>4 +0.0%", "4>6 +0.0%"));
}

TEST(LineMatch, ALineThatChanceLeftUnsampledIsNeitherAddedNorChanged) {
  const Compared compared(make_profile({{"k", {{"a();", 100}, {"b();", 0}}}}),
                          make_profile({{"k", {{"a();", 100}, {"b();", 5}}}}));
  EXPECT_EQ(presence_of(compared.diff.lines[0]), kInBoth);
  EXPECT_EQ(compared.diff.lines[0].time.sm_ns(kBase), 0);
  EXPECT_FALSE(compared.diff.lines[0].time.beyond_noise());
}

TEST(LineMatch, GoesBySassAndPositionWithoutSource) {
  Profile now = make_profile({{"k",
                               {{"", 0, ""},
                                {"x();", 0, "LDC R9"},
                                {"y();", 150, "LDG.E.128 R4"},
                                {"new();", 70, "FADD R1"},
                                {"z();", 300, "@P1 STG.E R7"}}}});
  now.code.files[0] = {"/moved/app.cu", SourceState::kMissing};
  const Compared compared(
      make_profile(
          {{"k", {{"x();", 0, "LDC R1"}, {"y();", 100, "LDG.E R0"}, {"z();", 300, "STG.E R2"}}}}),
      now);
  EXPECT_THAT(lines_of(compared), UnorderedElementsAre("2>3 +50.0%", "0>4 added", "3>5 +0.0%"));
  EXPECT_THAT(compared.diff.notices, has_notice("source text is missing"));
}

TEST(LineMatch, KeepsCodeWithNoLineAndSamplesPastTheCode) {
  Profile profile = small_profile();
  add_samples(profile, 1, 4096, kWait, 10);
  const Compared compared(profile, profile);
  double sum_ns = 0;
  for (const LineChange& line : compared.diff.lines) {
    EXPECT_EQ(line.time.delta_ns(), 0);
    sum_ns += line.time.sm_ns(kNew);
  }
  EXPECT_DOUBLE_EQ(sum_ns, compared.diff.total.sm_ns(kNew));
  EXPECT_DOUBLE_EQ(sum_ns, 1010 * 1024 / 1.98);
}

TEST(Times, AllowForThePeriodAndSayWhatDiffers) {
  Profile coarse = make_profile({kernel("k", 1000)});
  coarse.contexts[0].setup.period += 3;
  coarse.contexts[0].setup.gpu_name = "NVIDIA H200";
  coarse.contexts[0].setup.mode = Mode::kWindows;
  const Compared compared(coarse, make_profile({kernel("k", 8000)}));
  EXPECT_THAT(kernels_of(compared), ElementsAre("k +0.0%"));
  EXPECT_THAT(
      compared.diff.notices,
      testing::AllOf(has_notice("periods differ"), has_notice("GPUs"), has_notice("modes differ")));
}

TEST(Times, AShiftWithinAKernelMayBeACoarsePeriodsBias) {
  const auto shifted = [](uint32_t base_period) {
    const uint64_t scale = uint64_t{1} << (17 - base_period);
    Profile base = make_profile({{"k", {{"a();", 50'000 * scale}, {"b();", 50'000 * scale}}}});
    Profile now = make_profile({{"k", {{"a();", 60'000}, {"b();", 40'000}}}});
    base.contexts[0].setup.period = base_period;
    now.contexts[0].setup.period = 17;
    return Compared(base, now).diff.lines[0].time.beyond_noise();
  };
  EXPECT_TRUE(shifted(17));
  EXPECT_FALSE(shifted(10));
}

TEST(Times, FamiliesShowWhereTheTimeWent) {
  const auto run = [](uint64_t loads) {
    return make_profile({{"k", {{"a();", 1000}, {"b();", loads, "LDG", kLongScoreboard}}}});
  };
  const Compared compared(run(2000), run(1000));
  EXPECT_EQ(main_family_change(compared.diff.kernels[0].families), "global memory -68.3 ms");
  EXPECT_EQ(change_text(compared.diff.families[static_cast<size_t>(Family::kFixedLatency)]),
            "+0.0%");
}

TEST(Times, ARareStallReasonIsNoisyInALongKernel) {
  const auto run = [](uint64_t loads) {
    return make_profile({{"k", {{"a();", 100'000}, {"b();", loads, "LDG", kLongScoreboard}}}});
  };
  EXPECT_FALSE(
      Compared(run(20), run(26), {}, {.stalls = {"long_scoreboard"}}).diff.total.beyond_noise());
}

TEST(Times, ImpossibleOnesAreRefused) {
  Profile damaged = small_profile();
  damaged.samples[0].counts.weighted = 1e308;
  EXPECT_THROW(Compared(small_profile(), damaged), Error);
}

}  // namespace
}  // namespace pcsample::test
