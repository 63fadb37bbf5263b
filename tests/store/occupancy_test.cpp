// Busy times and overlaps, against a count of every nanosecond.

#include "store/occupancy.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace pcsample {
namespace {

constexpr int64_t kEndNs = 3000;

auto figures(const DeviceTime& time) {
  return std::tuple(time.kernels_ns, time.concurrent_ns, time.copies_ns, time.hidden_ns,
                    time.shared_ns);
}

DeviceTime counted(const std::vector<GpuOperation>& operations, uint32_t device) {
  DeviceTime time;
  for (int64_t now_ns = 0; now_ns < kEndNs + 100; ++now_ns) {
    std::array<int, 3> running{};  // kernels, copies, and anything elsewhere
    for (const GpuOperation& each : operations) {
      if (each.begin_ns > now_ns || each.end_ns <= now_ns) continue;
      ++running[each.key.device != device ? 2 : each.key.activity == Activity::kKernel ? 0 : 1];
    }
    const auto [kernels, copies, others] = running;
    time.kernels_ns += kernels > 0;
    time.concurrent_ns += kernels > 1;
    time.copies_ns += copies > 0;
    time.hidden_ns += kernels > 0 && copies > 0;
    time.shared_ns += kernels + copies > 0 && others > 0;
  }
  return time;
}

// Roughly in order.
std::vector<GpuOperation> random_operations(std::mt19937& random) {
  std::vector<GpuOperation> operations;
  const auto below = [&random](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (int64_t time_ns = 1; time_ns < kEndNs; time_ns += below(20)) {
    const int64_t begin_ns = time_ns + below(40);
    operations.push_back({.key = {below(3) == 0 ? Activity::kToHost : Activity::kKernel, below(3)},
                          .begin_ns = begin_ns,
                          .end_ns = begin_ns + below(60)});
  }
  return operations;
}

TEST(Occupancy, IsExactWithinItsHorizon) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const std::vector<GpuOperation> operations = random_operations(random);
    Occupancy occupancy(24);
    for (const GpuOperation& operation : operations) {
      occupancy.add(operation);
      if (random() % 16 == 0) occupancy.times();
    }
    ASSERT_EQ(occupancy.times().size(), 3);
    for (const DeviceTime& time : occupancy.times()) {
      EXPECT_EQ(figures(time), figures(counted(operations, time.device))) << seed;
      EXPECT_EQ(time.late_ns, 0);
    }
  }
}

TEST(Occupancy, BoundsWhatCameTooLate) {
  std::mt19937 random(1);
  std::vector<GpuOperation> operations = random_operations(random);
  std::ranges::shuffle(operations, random);
  Occupancy occupancy(24);
  for (const GpuOperation& operation : operations) occupancy.add(operation);
  for (const DeviceTime& time : occupancy.times()) {
    const int64_t missed_ns = counted(operations, time.device).busy_ns() - time.busy_ns();
    EXPECT_GT(missed_ns, 0);
    EXPECT_LE(missed_ns, time.late_ns);
  }
}

}  // namespace
}  // namespace pcsample
