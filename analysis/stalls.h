// What stall reasons mean, in plain words, and what usually helps.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "analysis/cost.h"

namespace pcsample {

enum class Family : uint8_t {
  kGlobalMemory,
  kSharedMemory,
  kSynchronization,
  kMathPipes,
  kFixedLatency,
  kFetchAndBranch,
  kIssuing,
  kOther,
};

inline constexpr auto kFamilyNames = std::to_array<std::string_view>(
    {"global memory", "shared memory", "synchronization", "math pipes", "fixed latency",
     "fetch and branch", "issuing", "other"});

struct StallReason {
  std::string_view name;  // CUPTI's, less its prefix
  Family family = Family::kOther;
  std::string_view words;   // what a warp is doing: "waiting for global memory"
  std::string_view advice;  // one sentence; empty if there is none to give

  std::string_view family_name() const { return kFamilyNames[static_cast<size_t>(family)]; }
};

// An unknown reason is its own words, and refers to `name`.
StallReason describe_stall(std::string_view name);

// Where `name` is in Profile::stalls. If it is not there, no sample has the result.
Index find_stall(std::span<const std::string> stall_names, std::string_view name);

// Weighted samples in each Family. `stall_names` is Profile::stalls.
using FamilyWeights = std::array<double, kFamilyNames.size()>;
FamilyWeights weigh_families(const Cost& cost, std::span<const std::string> stall_names);

}  // namespace pcsample
