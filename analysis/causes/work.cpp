#include "analysis/causes/work.h"

#include <array>
#include <unordered_map>

#include "symbolizer/text.h"

namespace pcsample {
namespace {

enum Latency : uint8_t { kShort = 1, kLong = 2, kEither = kShort | kLong };

struct Kind {
  Work work;
  Latency latency;
  std::string_view words;
  std::string_view opcodes;
};

// In the order of Work.
constexpr auto kKinds = std::to_array<Kind>({
    {Work::kOther, kShort, "an earlier instruction", ""},
    {Work::kControl, kShort, "a branch",
     "BRA BRX BRXU JMP JMX JMXU CALL RET EXIT BSSY BSYNC BREAK WARPSYNC YIELD"},
    {Work::kGlobalLoad, kLong, "a global load", "LDG LD"},
    {Work::kGlobalStore, kLong, "a global store", "STG ST"},
    {Work::kLocalLoad, kLong, "a load from local memory", "LDL"},
    {Work::kLocalStore, kLong, "a store to local memory", "STL"},
    {Work::kTexture, kLong, "a texture or surface access", "TEX TLD TLD4 TXD TXQ TMML SULD SUST"},
    {Work::kAtomic, kLong, "an atomic", "ATOM ATOMG RED REDG SUATOM SURED"},
    {Work::kSharedAtomic, kShort, "an atomic in shared memory", "ATOMS"},
    {Work::kShared, kShort, "a shared memory access", "LDS STS LDSM STSM"},
    {Work::kConstant, kShort, "a constant or parameter", "LDC LDCU ULDC"},
    {Work::kSpecialFunction, kShort, "a special function", "MUFU FCHK POPC FLO BREV"},
    {Work::kConversion, kShort, "a type conversion", "F2F F2I I2F I2I FRND"},
    {Work::kFp64, kShort, "double-precision arithmetic", "DADD DMUL DFMA DSETP DMNMX"},
    {Work::kWarpExchange, kShort, "a shuffle or warp reduction", "SHFL REDUX MATCH MOVM"},
    {Work::kSpecialRegister, kShort, "a special register", "S2R S2UR B2R R2UR"},
    {Work::kAsyncCopy, kLong, "an asynchronous copy (cp.async)", "LDGSTS"},
    {Work::kBulkCopy, kEither, "a bulk copy (TMA)", "UBLKCP UBLKRED UTMALDG UTMASTG UTMAREDG"},
    {Work::kCopyCommit, kEither, "a group of asynchronous copies", "LDGDEPBAR UTMACMDFLUSH"},
    {Work::kMbarrier, kEither, "an mbarrier", "SYNCS ARRIVES"},
    {Work::kBarrier, kShort, "a barrier", "BAR UCGABAR_WAIT"},
    {Work::kFence, kEither, "a memory fence", "MEMBAR FENCE"},
    {Work::kSleep, kShort, "a sleep", "NANOSLEEP"},
    {Work::kWarpgroupMultiply, kEither, "a matrix multiply (wgmma)", "HGMMA IGMMA QGMMA BGMMA"},
    {Work::kWarpgroupFence, kShort, "the rest of its warpgroup", "WARPGROUP"},
});

constexpr bool in_order_of_work() {
  for (size_t i = 0; i < kKinds.size(); ++i) {
    if (static_cast<size_t>(kKinds[i].work) != i) return false;
  }
  return true;
}
static_assert(in_order_of_work());

const Kind& kind_of(Work work) { return kKinds.at(static_cast<size_t>(work)); }

}  // namespace

Work work_of(std::string_view opcode) {
  static const auto by_opcode = [] {
    std::unordered_map<std::string_view, Work> works;
    for (const Kind& kind : kKinds) {
      for (const std::string_view name : split(kind.opcodes, ' ')) works.emplace(name, kind.work);
    }
    return works;
  }();
  const auto known = by_opcode.find(opcode);
  return known == by_opcode.end() ? Work::kOther : known->second;
}

std::string_view work_words(Work work) { return kind_of(work).words; }

bool waits_long(Work work) { return (kind_of(work).latency & kLong) != 0; }
bool waits_short(Work work) { return (kind_of(work).latency & kShort) != 0; }

}  // namespace pcsample
