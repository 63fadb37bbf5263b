#include "sampler/call_log.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace pcsample {
namespace {

TEST(CallLog, GivesEachCallItsLabelInAnyOrderAndAcrossTheWrap) {
  constexpr uint32_t kFirst = UINT32_MAX - 499;
  const auto label_of = [](uint32_t i) { return i % 3 == 0 || kFirst + i == 0 ? kNone : i % 7; };
  std::vector<uint32_t> calls(1000);
  std::iota(calls.begin(), calls.end(), 0);
  std::mt19937 random(1);
  for (auto some = calls.begin(); some != calls.end(); some += 4)
    std::shuffle(some, some + 4, random);

  CallLog log(false);
  for (const uint32_t i : calls) log.note_label(kFirst + i, label_of(i));
  for (int round = 0; round < 2; ++round) {
    for (const uint32_t i : calls) {
      const CallLog::Call call = log.look_up(kFirst + i);
      EXPECT_EQ(call.label, label_of(i)) << i;
      EXPECT_EQ(call.number, kFirst + i == 0 ? 0 : int64_t{kFirst} + i);
    }
    std::ranges::shuffle(calls, random);
  }
  EXPECT_FALSE(log.overflowed());
}

TEST(CallLog, SaysWhenItIsAskedWhatItForgot) {
  CallLog log(false);
  for (uint32_t id = 1; id <= CallLog::kMostMarks + 1; ++id) log.note_label(id, 5);
  EXPECT_EQ(log.look_up(2).label, 5);
  EXPECT_FALSE(log.overflowed());
  EXPECT_EQ(log.look_up(1).label, kNone);
  EXPECT_TRUE(log.overflowed());
}

}  // namespace
}  // namespace pcsample
