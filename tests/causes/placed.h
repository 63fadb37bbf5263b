// Profiles whose samples are placed by a test, not recorded.
#pragma once

#include <string>

#include "base/files.h"
#include "store/packing.h"
#include "symbolizer/naming.h"
#include "symbolizer/symbolizer.h"
#include "tests/causes/checks.h"

namespace pcsample::test {

// One SM at a fine period, so that each sample is evidence of its own.
inline Profile empty_profile() {
  Profile profile;
  profile.processes = {{.finished = true}};
  profile.contexts = {{0, {.sm_count = 1, .clock_khz = 1'000'000, .period = 8}}};
  return profile;
}

// With every function of a cubin that the build has compiled, such as "shapes.sm_90".
inline Profile compiled_profile(const std::string& name) {
  Profile profile = empty_profile();
  const std::string image = read_file(CUBIN_DIR "/" + name + ".cubin");
  const CubinRequest request{image};
  symbolize({&request, 1}, SourceText::kRead, profile.code);
  assign_short_names(profile.code);
  profile.cubins = {pack_cubin(profile.code.functions.at(0).cubin_hash, image)};
  return profile;
}

// Nothing issues during a stall.
inline void place(Profile& profile, Index kernel, Index at, const std::string& reason,
                  uint64_t count) {
  const auto stall =
      static_cast<Index>(std::ranges::find(profile.stalls, reason) - profile.stalls.begin());
  if (stall == profile.stalls.size()) profile.stalls.push_back(reason);
  const uint64_t idle = reason == "selected" ? 0 : count;
  const Counts counts{count, idle, static_cast<double>(count), static_cast<double>(idle)};
  if (count > 0) profile.samples.push_back({0, kernel, at * kInstructionBytes, stall, counts});
}

// Checks that blame is conserved, too.
inline Explanation explain_placed(const Profile& profile, Index kernel) {
  const Analysis analysis = analyze(profile);
  Explanation explanation = Explainer(analysis).explain(kernel);
  if (analysis.ranks[kernel] != kNone) expect_blame_conserved(explanation, analysis.row_of(kernel));
  return explanation;
}

}  // namespace pcsample::test
