// The check that a profile of `hotspots` shows what was planted in its kernels.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "tests/support/sandbox.h"

namespace pcsample::test {

// Each kernel's top line is the one marked `hot: REASON`, and that is its top stall reason.
inline void expect_planted_answers(const Profile& profile) {
  const Analysis analysis = analyze(profile);
  for (const std::string name : {"pointer_chase", "fma_chain", "bank_conflicts",
                                 "unbalanced_barrier", "atomics", "uncoalesced"}) {
    SCOPED_TRACE(name);
    const auto its = [&](const auto& row) {
      return profile.code.functions[row.kernel].short_name == name;
    };
    const auto kernel = std::find_if(analysis.kernels.begin(), analysis.kernels.end(), its);
    const auto line = std::find_if(analysis.lines.begin(), analysis.lines.end(), its);
    ASSERT_NE(kernel, analysis.kernels.end());
    ASSERT_NE(line->place.file, kNone);
    const SourceFile& file = profile.code.files[line->place.file];
    EXPECT_THAT(file.path, testing::EndsWith("kernels/" + name + ".cu"));
    std::istringstream source(file.text);
    std::string text;
    for (uint32_t i = 0; i < line->place.line; ++i) std::getline(source, text);
    EXPECT_THAT(text, testing::EndsWith("// hot: " + profile.stalls[kernel->cost.stalls[0].stall]));
    EXPECT_EQ(profile.code.functions[kernel->kernel].sass_problem, "");
  }
}

}  // namespace pcsample::test
