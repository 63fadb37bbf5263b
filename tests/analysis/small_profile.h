// A complete profile that is small enough to check by hand.
#pragma once

#include <cstdint>

#include "store/profile.h"

namespace pcsample {

inline constexpr Index kSelected = 0;
inline constexpr Index kLongScoreboard = 1;
inline constexpr Index kWait = 2;

// Keeps the context's totals in step. Half of the samples are not issued.
inline void add_samples(Profile& profile, Index function, uint32_t offset, Index stall,
                        uint64_t raw, Index context = 0) {
  const uint64_t half = raw / 2;
  const Counts counts{raw, half, static_cast<double>(raw), static_cast<double>(half)};
  profile.samples.push_back({context, function, offset, stall, counts});
  profile.contexts[context].totals.received += raw;
  profile.contexts[context].totals.observed += counts.weighted;
}

// 1,000 samples: 900 in `gather`, and 100 in a kernel with no line information. Of gather's, 700
// are in a library function inlined at line 2, which is itself inlined at line 5.
inline Profile small_profile() {
  Profile profile;
  profile.run = {.command = "./app --size 3", .wall_ns = 1'020'000'000, .exit_status = 0};
  profile.processes = {{42,
                        "node1",
                        "app",
                        true,
                        {.startup_ns = 12'000'000,
                         .shutdown_ns = 5'000'000,
                         .launches_ns = 3'000'000,
                         .helper_cpu_ns = 7'000'000}}};
  profile.contexts = {{0, {0, "NVIDIA H100", 90, 132, 1'980'000, Mode::kContinuous, 10, 1 << 20}}};
  profile.stalls = {"selected", "long_scoreboard", "wait"};
  profile.code.files = {{"/src/app.cu", SourceState::kStored,
                         "__device__ float fetch(const float* p) {\n"
                         "  return __ldg(p);\n"
                         "}\n"
                         "__global__ void gather(float* out, const float* in) {\n"
                         "  float x = fetch(in);\n"
                         "  *out = 1 / x;\n"
                         "}\n"},
                        {"/cuda/intrinsics.hpp", SourceState::kMissing}};
  profile.code.frames = {{0, 5}, {0, 2, "fetch", 0}, {1, 77, "__ldg", 1}, {0, 6}};
  profile.code.functions = {{.mangled_name = "_Z4fillIfLi4EEvv",
                             .full_name = "void fill<float, 4>()",
                             .short_name = "fill<float, 4>",
                             .instructions = {{"@P0 EXIT"}},
                             .line_problem = "compiled without line information; add -lineinfo"},
                            {.mangled_name = "_Z6gatherPfPKf",
                             .full_name = "gather(float*, float const*)",
                             .short_name = "gather",
                             .instructions = {{"LDC R1, c[0x0][0x28]", "", 0, 0},
                                              {"LDG.E.CONSTANT R0, [R2]", "", 2, 1},
                                              {"STG.E [R4], R0", "", 3, 3},
                                              {"MUFU.RCP R3, R0", "rcp_slowpath"}}}};
  add_samples(profile, 1, 16, kSelected, 100);
  add_samples(profile, 0, 0, kSelected, 100);
  add_samples(profile, 1, 48, kWait, 50);
  add_samples(profile, 1, 16, kLongScoreboard, 600);
  add_samples(profile, 1, 32, kWait, 150);
  return profile;
}

}  // namespace pcsample
