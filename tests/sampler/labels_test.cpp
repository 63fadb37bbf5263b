// NVTX ranges and Kokkos labels, on the simulated GPU.

#include <gmock/gmock.h>

#include "sampler/label_table.h"
#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

Command under(const std::string& how, const std::string& name, const Command& steps) {
  return Command{"open " + how + " " + name} + steps + Command{"close " + how};
}

class Labelled : public FakeRun {
 protected:
  std::string launches() const {
    return query("SELECT ifnull(label, '-') FROM operations ORDER BY begin_ns");
  }
  double ms_of(const std::string& kernel) const {
    return samples_of(profile, kernel) /
           per_ms(static_cast<int>(profile.contexts.at(0).setup.period));
  }

  // alpha runs for 30 ms under one label and 60 under another, and beta for 20 under none.
  const Command mixed = under("nvtx", "warm", {"launch alpha 3000 10"}) +
                        under("nvtx", "solve", under("nvtx", "inner", {"launch alpha 6000 10"})) +
                        Command{"launch beta 2000 10", "sync"};
};

class EachWay : public Labelled, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Labels, EachWay,
                         testing::Values("nvtx", "wide", "domain", "process", "kokkos", "region"),
                         [](const auto& test) { return test.param; });

TEST_P(EachWay, NamesAndSelectsKernels) {
  // The correlation ids wrap around, as a long run's do in time.
  const Command steps = Command{"skip_calls 4294967275"} +
                        under(GetParam(), "adveçt", {"launch alpha 3000 10"}) +
                        under(GetParam(), "diffuse", {"launch beta 1000 10"}) +
                        Command{"launch delta 1000 10", "sync"};
  record({"--trace"}, steps);
  EXPECT_THAT(kernel_names(profile), UnorderedElementsAre("adveçt", "diffuse", "delta"));
  EXPECT_EQ(outcome.out, "");
  for (const char* name : {"diffuse", "beta"}) {
    EXPECT_THAT(box.pcsample({"report", "-k", name, "--format", "csv"}).out,
                AllOf(HasSubstr("\ndiffuse,"), Not(HasSubstr("delta"))));
  }
  for (const char* period : {"16", "10"}) {
    record({"--trace", "--period", period, "-k", "diff*"}, steps);
    EXPECT_THAT(kernel_names(profile), ElementsAre("diffuse"));
    EXPECT_NEAR(ms_of("diffuse"), 10, 0.1);
    record({"--trace", "--period", period, "--exclude-kernels", "diffuse"}, steps);
    EXPECT_THAT(kernel_names(profile), UnorderedElementsAre("adveçt", "delta"));
  }
}

TEST_F(Labelled, NestWithinEachDomain) {
  const std::string launch = "launch alpha 10";
  record({"--trace"}, {"open nvtx a", "open domain b", launch, "close nvtx", launch,
                       "open process p", "open kokkos k", launch, "close kokkos", "close domain",
                       launch, "close process", "close nvtx", "close region", launch, "sync"});
  EXPECT_EQ(launches(), "a / b\nb\np / b / k\np\n-\n");
}

TEST_F(Labelled, CanBeginBeforeCuda) {
  outcome = box.run(Command{"env", "FAKE_EARLY_LABEL=main"} +
                    command({"--trace"}, {"launch alpha 10", "fork", "sync"}));
  EXPECT_EQ(launches(), "main\n");
}

TEST_F(Labelled, GoBeforeTheNamesOfKernelsThatShareThem) {
  record({"--trace"}, under("nvtx", "step", {"launch alpha 3000", "sync", "graph 0 20", "sync"}) +
                          under("nvtx", "alpha", {"launch delta 3000", "sync"}));
  EXPECT_THAT(kernel_names(profile),
              UnorderedElementsAre("step: alpha", "step: beta", "alpha: delta"));
}

TEST_F(Labelled, CannotSplitAKernelsSamplesAndSaySo) {
  record({"--trace"}, mixed);
  EXPECT_THAT(kernel_names(profile), UnorderedElementsAre("alpha", "beta"));
  const auto told = HasSubstr("alpha ran under several labels (by time: inner 67%, warm 33%)");
  EXPECT_THAT(outcome.err, told);
  EXPECT_THAT(box.pcsample({"report", "-k", "solve"}).out, told);

  record({"--trace", "-k", "warm"}, mixed);
  EXPECT_NEAR(ms_of("alpha"), 90, 1);
  EXPECT_THAT(outcome.err, told);
}

TEST_F(Labelled, ChooseLaunchesForWindows) {
  for (const Command& options :
       {Command{"--nvtx-include", "solve"}, Command{"--nvtx-include", "x,sol*/"},
        Command{"--trace", "--nvtx-include", "regex:^inn"},
        Command{"--trace", "-k", "solve", "--period", "11"}}) {
    record(options, mixed);
    EXPECT_THAT(kernel_names(profile), ElementsAre("alpha"));
    EXPECT_NEAR(ms_of("alpha"), 60, 0.1);
    EXPECT_THAT(outcome.err, Not(HasSubstr("several labels")));
  }
  record({"--nvtx-include", "absent"}, mixed);
  EXPECT_THAT(outcome.err, HasSubstr("no kernel ran in what was selected"));
  EXPECT_EQ(box.run(command({"--nvtx-include", "regex:("}, {})).status, 125);
}

TEST_F(Labelled, SelectAKernelThatWasFilteredOutBefore) {
  record({"--trace", "-k", "late"}, Command{"launch alpha 3000 10", "sync", "sleep 400"} +
                                        under("nvtx", "late", {"launch alpha 2000 10", "sync"}));
  EXPECT_NEAR(ms_of("alpha"), 20, 0.5);
}

TEST_F(Labelled, AreSuggestedOrTheirOptionIs) {
  record({"-k", "solve"}, mixed);
  EXPECT_THAT(outcome.err, HasSubstr("needs --trace"));
  record({"--trace", "-k", "solv"}, mixed);
  EXPECT_THAT(outcome.err, HasSubstr("The nearest names seen: solve"));
}

TEST_F(Labelled, AreBoundedInNumberDepthAndLength) {
  record({"--trace", "--nvtx-include", "step19999"},
         under("nvtx", "all", {"numbered_labels 20000", "sync"}));
  EXPECT_EQ(profile.traces.at(0).labels.size(), LabelTable::kMostLabels);
  EXPECT_EQ(analyze(profile).trace.labels.at(0).all.count, 20'000);
  EXPECT_EQ(profile.contexts.at(0).totals.windows, 1);
  EXPECT_THAT(outcome.err, HasSubstr("too many labels"));

  record({"--trace"}, Command(100, "open nvtx " + std::string(1000, 'x')) +
                          Command{"launch alpha 10"} + Command(99, "close nvtx") +
                          Command{"launch alpha 10", "sync"});
  EXPECT_EQ(query("SELECT length(label) FROM operations ORDER BY begin_ns"), "8285\n256\n");
}

TEST_F(Labelled, LeaveTheUsersOwnToolInPlace) {
  outcome = box.run({"env", "KOKKOS_PROFILE_LIBRARY=own.so", built("bin/pcsample"), "--trace",
                     "printenv", "KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"});
  EXPECT_EQ(outcome.out, "own.so\n");
  EXPECT_THAT(outcome.err,
              HasSubstr("KOKKOS_PROFILE_LIBRARY is set, so Kokkos labels are not seen"));
}

}  // namespace
}  // namespace pcsample::test
