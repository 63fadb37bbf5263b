// Properties of merging, on seeded random profiles.

#include <gmock/gmock.h>

#include <random>

#include "base/files.h"
#include "store/merger.h"
#include "store/packing.h"
#include "store/profile_reader.h"

namespace pcsample {
namespace {

// By what a count is of, whatever the indexes.
using Sums = std::map<std::string, double>;

class Merging : public testing::TestWithParam<int> {
 protected:
  uint32_t below(uint32_t limit) { return random() % limit; }
  std::filesystem::path new_path() { return folder.path() / std::to_string(++files); }

  // Its functions and stalls are some of a common few, in an order of its own.
  Profile random_profile() {
    Batch batch{.process = {.pid = files, .host = "host"},
                .contexts = {{.setup = {.period = 10 + below(3)}}}};
    batch.functions = {{1, "f"}, {2, "f"}, {1, "g"}, {3, "h"}};
    batch.stalls = {"wait", "barrier", "selected"};
    std::ranges::shuffle(batch.functions, random);
    std::ranges::shuffle(batch.stalls, random);
    batch.functions.resize(1 + below(4));
    const Code code = code_of(batch.functions);
    const std::filesystem::path path = new_path();
    ProfileWriter writer(path);
    const Index process = writer.add_process();
    for (uint32_t left = 1 + below(80); left > 0; --left) {
      batch.begun_ns = std::exchange(batch.written_ns, batch.written_ns + 1 + below(1000));
      batch.samples.resize(below(20));
      for (Sample& sample : batch.samples) {
        const uint64_t raw = 1 + below(1000);
        sample = {0,
                  below(code.functions.size()),
                  kInstructionBytes * below(8),
                  below(3),
                  {raw, raw / 2, 0.25 * below(4000), 0}};
        batch.contexts[0].totals.received += raw;
      }
      writer.fold(process, batch);
      batch.functions.clear();
      batch.stalls.clear();
    }
    writer.finish({}, code);
    return read_profile(path);
  }

  static Code code_of(const std::vector<FunctionId>& functions) {
    Code code;
    for (const auto& [hash, name] : functions) code.functions.push_back({hash, name});
    return code;
  }

  Profile merged(std::span<const Profile> profiles) {
    const std::filesystem::path path = new_path();
    Merger merger(path);
    for (const Profile& profile : profiles) merger.add(profile, "an input");
    merger.finish();
    return read_profile(path);
  }

  static void add(const Profile& profile, Sums& sums) {
    const auto key = [&profile](const Sample& sample) {
      const Function& function = profile.code.functions[sample.function];
      const Context& context = profile.contexts[sample.context];
      return testing::PrintToString(std::tuple(
          profile.processes[context.process].pid, context.setup.period, function.cubin_hash,
          function.mangled_name, sample.offset, profile.stalls[sample.stall]));
    };
    for (const Sample& sample : profile.samples) {
      sums["raw " + key(sample)] += static_cast<double>(sample.counts.raw);
      sums["weighted " + key(sample)] += sample.counts.weighted;
    }
    for (const Slice& slice : profile.slices) {
      for (const Sample& sample : unpack_slice(slice, profile.stalls.size())) {
        sums[std::to_string(slice.end_ns) + key(sample)] += static_cast<double>(sample.counts.raw);
      }
    }
  }

  static Sums sums_of(const std::vector<Profile>& profiles) {
    Sums sums;
    for (const Profile& profile : profiles) add(profile, sums);
    return sums;
  }

  TempDir folder;
  int files = 0;
  std::mt19937 random{static_cast<unsigned>(GetParam())};
};
INSTANTIATE_TEST_SUITE_P(Seeds, Merging, testing::Range(0, 5));

TEST_P(Merging, KeepsEveryCountInAnyOrderAndGrouping) {
  std::vector<Profile> inputs(3 + below(4));
  for (Profile& input : inputs) input = random_profile();
  const Sums expected = sums_of(inputs);
  ASSERT_GT(expected.size(), 100);
  EXPECT_TRUE(sums_of({merged(inputs)}) == expected);

  std::ranges::shuffle(inputs, random);
  const size_t split = 1 + below(inputs.size() - 1);
  const std::vector halves = {merged(std::span(inputs).first(split)),
                              merged(std::span(inputs).subspan(split))};
  const Profile whole = merged(halves);
  EXPECT_TRUE(sums_of({whole}) == expected);
  EXPECT_LE(whole.code.functions.size(), 4);
}

TEST_P(Merging, StatesEachScopeOnce) {
  const auto scoped = [&](const char* scope) {
    Profile profile = random_profile();
    profile.run.scope = scope;
    return profile;
  };
  const Profile two =
      merged(std::vector{scoped("--delay 10"), scoped("--delay 1"), scoped("--delay 10")});
  EXPECT_EQ(two.run.scope, "--delay 10 or --delay 1");
  EXPECT_EQ(merged(std::vector{two, scoped("--delay 1"), scoped("")}).run.scope, two.run.scope);
}

}  // namespace
}  // namespace pcsample
