// Made-up profiles of made-up builds, and their diffs.
#pragma once

#include <string>
#include <vector>

#include "report/diff/words.h"
#include "symbolizer/names.h"
#include "tests/analysis/small_profile.h"

namespace pcsample::test {

// Samples in one tick of the small profile's GPU.
inline constexpr uint64_t kTick = 132;

// One instruction, or with no SASS, a line that has none.
struct MadeLine {
  std::string text;
  uint64_t ticks = 0;
  std::string sass = "NOP";
  Index stall = kWait;
};

struct MadeKernel {
  std::string mangled;
  std::vector<MadeLine> lines;
};

// The kernels follow each other in one source file.
inline Profile make_profile(const std::vector<MadeKernel>& kernels,
                            const std::string& path = "/src/app.cu") {
  Profile profile = small_profile();
  profile.samples.clear();
  profile.contexts[0].totals = {};
  Code& code = profile.code = {.files = {{path, SourceState::kStored}}};
  std::vector<std::string> mangled;
  uint32_t number = 0;
  for (const MadeKernel& kernel : kernels) {
    mangled.push_back(kernel.mangled);
    Function& function = code.functions.emplace_back(
        Function{.mangled_name = kernel.mangled, .full_name = name_forms(kernel.mangled).full});
    for (const MadeLine& line : kernel.lines) {
      code.files[0].text += line.text + "\n";
      ++number;
      if (line.sass.empty()) continue;
      if (line.ticks > 0) {
        add_samples(profile, mangled.size() - 1, function.instructions.size() * kInstructionBytes,
                    line.stall, line.ticks * kTick);
      }
      const auto frame = static_cast<Index>(code.frames.size());
      code.frames.push_back({0, number});
      function.instructions.push_back({line.sass, "", frame, frame});
    }
  }
  for (size_t i = 0; std::string & name : short_names(mangled)) {
    code.functions[i++].short_name = std::move(name);
  }
  return profile;
}

// A diff with all that it refers to.
struct Compared {
  Compared(Profile base, Profile now, const KernelChoice& choice = {},
           const Selection& selection = {})
      : profiles{std::move(base), std::move(now)},
        analyses{analyze(profiles[kBase], selection), analyze(profiles[kNew], selection)},
        diff(compare({&analyses[kBase], &analyses[kNew]}, {lines(kBase), lines(kNew)}, choice)) {}

  SourceLines lines(Side side) {
    return [this, side](Index file) { return sources[side].lines(file); };
  }
  DiffReport report() { return {diff, {"a.db", "b.db"}, {&sources[kBase], &sources[kNew]}}; }

  Both<Profile> profiles;
  Both<Analysis> analyses;
  Both<Sources> sources{Sources(profiles[kBase].code), Sources(profiles[kNew].code)};
  Diff diff;
};

}  // namespace pcsample::test
