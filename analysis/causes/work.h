// The kinds of work that instructions do, as far as they matter to who waits for what.
#pragma once

#include <cstdint>
#include <string_view>

namespace pcsample {

enum class Work : uint8_t {
  kOther,  // mostly arithmetic of a fixed latency
  kControl,
  kGlobalLoad,
  kGlobalStore,
  kLocalLoad,
  kLocalStore,
  kTexture,
  kAtomic,
  kSharedAtomic,
  kShared,
  kConstant,
  kSpecialFunction,
  kConversion,
  kFp64,
  kWarpExchange,
  kSpecialRegister,
  kAsyncCopy,
  kBulkCopy,
  kCopyCommit,  // closes a group of copies, and holds the scoreboard for them
  kMbarrier,
  kBarrier,
  kFence,
  kSleep,
  kWarpgroupMultiply,
  kWarpgroupFence,
};

// `opcode` has no modifiers: "LDG".
Work work_of(std::string_view opcode);

// To follow "waits for": "a global load".
std::string_view work_words(Work work);

// Whether waiting for its scoreboard can be sampled as `long_scoreboard`, or as `short_scoreboard`.
bool waits_long(Work work);
bool waits_short(Work work);

}  // namespace pcsample
