// A simulated day of samples: its part and its profile stay small, and lose nothing.

#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "base/files.h"
#include "store/compaction.h"
#include "store/profile_reader.h"
#include "store/profile_writer.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSecond = 1'000'000'000;
constexpr uint64_t kSegmentBytes = 64 << 10;

// A process that samples the same 40 instructions, and whose second kernel comes late.
class LongRun : public testing::Test {
 protected:
  void write_second() {
    Batch batch{.process = {.pid = 1},
                .begun_ns = seconds * kSecond,
                .written_ns = (seconds + 1) * kSecond};
    if (seconds == 0) batch.stalls = {"wait"};
    if (seconds == 0 || seconds == 50) batch.functions = {{1, std::to_string(seconds)}};
    for (uint32_t i = 0; i < 40; ++i) {
      const uint64_t raw = 1 + random() % 500;
      const Index function = seconds >= 50 ? i % 2 : 0;
      batch.samples.push_back(
          {0, function, i * kInstructionBytes, 0, {raw, 0, static_cast<double>(raw)}});
      received += raw;
    }
    batch.spreads = {{0, 0, 1, 2, 3}};
    batch.contexts = {{.totals = {.received = received}}};
    Trace& trace = batch.trace.emplace();
    const GpuOperation launch{
        .key = {.kernel = 0}, .begin_ns = batch.begun_ns, .end_ns = batch.written_ns};
    if (seconds == 0) trace.kernels = {{"0"}};
    if (seconds < 10) trace.operations = {launch};
    trace.sums[launch.key] = Durations::of(launch);
    trace.devices = {{.end_ns = batch.written_ns}};
    writer.append(batch);
    ++seconds;
  }

  // As a launcher does.
  void run_for(int64_t duration_s) {
    for (int64_t i = 0; i < duration_s; ++i) {
      write_second();
      const uint64_t before = follower.segment();
      ASSERT_TRUE(follower.next());
      if (follower.segment() != before) compact_part(part, follower.segment());
    }
  }

  // As `report` does after a kill.
  Profile finish(const fs::path& path) const {
    ProfileWriter out(path);
    const Index process = out.add_process();
    PartReader reader(part);
    while (const std::optional<Batch> batch = reader.next()) out.fold(process, *batch);
    EXPECT_EQ(reader.unread_bytes(), 0);
    out.finish({}, {.functions = std::vector<Function>(out.functions().size())});
    return read_profile(path);
  }

  uint64_t bytes_on_disk() const {
    uint64_t bytes = 0;
    for (const auto& entry : fs::directory_iterator(folder.path())) bytes += entry.file_size();
    return bytes;
  }

  TempDir folder;
  TempDir outputs;
  PartWriter writer{folder.path(), kSegmentBytes};
  fs::path part = list_parts(folder.path()).at(0);
  PartReader follower{part};
  std::mt19937 random{1};
  int64_t seconds = 0;
  uint64_t received = 0;
};

TEST_F(LongRun, LeavesABoundedPartThatStillAddsUp) {
  run_for(24 * int64_t{3600});
  EXPECT_LT(bytes_on_disk(), 2 * kSegmentBytes);
  const Profile profile = finish(outputs.path() / "day");  // which checks the sum of the samples
  EXPECT_EQ(profile.contexts.at(0).totals.received, received);
  EXPECT_EQ(profile.code.functions.size(), 2);
  EXPECT_EQ(profile.spreads.at(0).windows, seconds);
  EXPECT_EQ(profile.spreads.at(0).guessed, 3 * seconds);
  EXPECT_EQ(profile.slices.back().end_ns, seconds * kSecond);
  const Trace& trace = profile.traces.at(0);
  EXPECT_EQ(trace.operations.size(), 10);
  EXPECT_EQ(trace.sums.at({.kernel = 0}).count, seconds);
  EXPECT_EQ(trace.devices.at(0).end_ns, seconds * kSecond);
}

TEST_F(LongRun, AReaderThatADigestOvertakesStopsAndCountsNothingTwice) {
  run_for(10);
  PartReader slow(part);
  ASSERT_TRUE(slow.next());
  run_for(500);
  EXPECT_FALSE(slow.next());
}

TEST_F(LongRun, ADamagedSegmentIsNotDigested) {
  for (int i = 0; i < 500; ++i) write_second();
  fs::resize_file(part.string() + ".1", 100);
  const uint64_t bytes = bytes_on_disk();
  EXPECT_THROW(compact_part(part, 2), Error);
  EXPECT_EQ(bytes_on_disk(), bytes);
  while (follower.next()) continue;
  EXPECT_GT(follower.unread_bytes(), 100);
}

}  // namespace
}  // namespace pcsample
