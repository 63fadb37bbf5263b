// A hundred short profiles, with options and workloads mixed at random.

#include <random>

#include "tests/gpu/on_gpu.h"

namespace pcsample::test {
namespace {

const std::vector<Command> kWorkloads = {
    {"two_phases", "50"},      {"tiny_launches", "20000"}, {"synchronized_launches", "2000"},
    {"mixed_grids", "3"},      {"eight_streams", "200"},   {"four_threads", "400"},
    {"hydro", "50"},           {"runtime_graph", "50"},    {"per_thread_graph", "50"},
    {"labelled", "20"},        {"reloaded_modules", "5"},  {"device_reset", "5"},
    {"profiled_region", "10"}, {"eight_threads", "500"}};

// One of each line is taken.
const std::vector<std::vector<Command>> kOptions = {
    {{}, {}, {"--period", "10"}, {"--period", "13"}, {"--period", "16"}, {"--period", "20"}},
    {{}, {"--trace"}},
    {{}, {}, {"-k", "*a*"}, {"--exclude-kernels", "tick"}},
    {{},
     {},
     {},
     {"-s", "3", "-c", "5"},
     {"--first-launch"},
     {"--profile-from-start", "off"},
     {"--nvtx-include", "advect"},
     {"--delay", "0.3", "--duration", "1"}},
    {{}, {"--no-html"}, {"--no-source"}}};

// In parts, each of which fits a test's time limit.
class Soak : public GpuByDefault, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Gpu, Soak, testing::Range(0, 5));

TEST_P(Soak, TwentyProfilesEndWellAndLoseNothingButWindows) {
  std::mt19937 random(GetParam());
  const auto one_of = [&random](const std::vector<Command>& choices) {
    return choices[random() % choices.size()];
  };
  for (int run = 0; run < 20; ++run) {
    Command words;
    for (const std::vector<Command>& choices : kOptions) words = words + one_of(choices);
    words = words + Command{built("kernels/bin/workloads")} + one_of(kWorkloads);
    SCOPED_TRACE(testing::PrintToString(words));
    outcome = box.pcsample(words);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    profile = box.profile();
    // Launches that no window held are a stated limit of the budget.
    std::erase_if(profile.incidents, [](const Incident& incident) {
      return incident.kind == IncidentKind::kUnsampledLaunches;
    });
    EXPECT_TRUE(complete()) << outcome.err;
  }
}

}  // namespace
}  // namespace pcsample::test
