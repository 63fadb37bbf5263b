#include "store/history.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/error.h"
#include "store/packing.h"

namespace pcsample {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

TEST(History, KeepsEverySampleOfADayInFewStretchesThatAreFinestEarly) {
  constexpr int64_t kSeconds = int64_t{24} * 3600;
  std::mt19937 random(1);
  History history;
  std::map<std::pair<Index, uint32_t>, uint64_t> added;
  for (int64_t second = 0; second < kSeconds; ++second) {
    const auto function = static_cast<Index>(random() % 3);
    const auto offset = static_cast<uint32_t>(random() % 8 * kInstructionBytes);
    const std::vector<Sample> samples = {{0, function, offset, 0, {7, 3, 7}}};
    history.add(second * kSecond, (second + 1) * kSecond, samples);
    added[{function, offset}] += 7;
  }

  std::map<std::pair<Index, uint32_t>, uint64_t> kept;
  std::map<int64_t, int64_t> spans;
  for (const Slice& slice : history.slices()) {
    spans[slice.begin_ns] = slice.end_ns;
    EXPECT_EQ(slice.weighted, slice.raw);
    for (const Sample& sample : unpack_slice(slice, 1)) {
      kept[{sample.function, sample.offset}] += sample.counts.raw;
    }
  }
  EXPECT_EQ(kept, added);
  EXPECT_EQ(spans.size(), History::kMostStretches);
  int64_t end_ns = 0;
  for (const auto& [begin, end] : spans) EXPECT_EQ(begin, std::exchange(end_ns, end));
  EXPECT_EQ(end_ns, kSeconds * kSecond);
  EXPECT_LT(spans.begin()->second, 60 * kSecond);
}

TEST(Packing, RefusesWhatIsDamagedOrTooLarge) {
  const std::vector<Sample> samples = {{0, 0, 4096, 2, {300, 5}}};
  const std::string packed = pack_slice(samples);
  EXPECT_EQ(unpack_slice({.raw = 300, .packed = packed}, 3).at(0).offset, 4096);
  EXPECT_THROW(unpack_slice({.raw = 301, .packed = packed}, 3), Error);
  EXPECT_THROW(unpack_slice({.raw = 300, .packed = packed}, 2), Error);
  EXPECT_THROW(unpack_slice({.raw = 300, .packed = packed.substr(0, packed.size() - 1)}, 3), Error);

  StoredCubin cubin = pack_cubin(1, "some code");
  EXPECT_EQ(unpack_cubin(cubin), "some code");
  for (const uint64_t size : {uint64_t{8}, kMaxCubinBytes, kMaxCubinBytes + 1}) {
    cubin.size = size;
    EXPECT_THROW(unpack_cubin(cubin), Error) << size;
  }
}

}  // namespace
}  // namespace pcsample
