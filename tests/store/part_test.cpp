// Parts, as a crash leaves them, and their folding into a profile.

#include "store/part.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/hash.h"
#include "store/profile_reader.h"
#include "store/profile_writer.h"

namespace pcsample {
namespace {

using testing::ElementsAre;

Batch batch_of(int64_t pid, std::vector<FunctionId> functions, std::vector<std::string> stalls,
               uint64_t received) {
  return {.process = {.pid = pid, .ledger = {.windows_ns = -1}},
          .contexts = {{.totals = {.received = received}}},
          .functions = std::move(functions),
          .stalls = std::move(stalls),
          .samples = {{0, 0, 16, 0, {10, 4, 10.5, -0.25}}}};
}

class Part : public testing::Test {
 protected:
  Part() {
    PartWriter writer(folder.path());
    part = list_parts(folder.path()).at(0);
    path = part.string() + ".0";
    writer.append(batch_of(1, {{UINT64_MAX, std::string("a\0b", 3)}}, {"wait"}, 10));
    first_size = std::filesystem::file_size(path);
    writer.append(batch_of(2, {}, {}, 20));
    bytes = read_file(path);
  }

  size_t batches_in(const std::string& content) const {
    write_file(path, content);
    PartReader reader(part);
    size_t count = 0;
    while (reader.next()) ++count;
    return count;
  }

  TempDir folder;
  std::filesystem::path part;
  std::filesystem::path path;  // its only segment
  size_t first_size = 0;
  std::string bytes;
};

TEST_F(Part, GivesBackWhatWasWritten) {
  const Batch batch = PartReader(part).next().value();
  EXPECT_EQ(batch.process.ledger.windows_ns, -1);
  EXPECT_EQ(batch.functions.at(0).cubin_hash, UINT64_MAX);
  EXPECT_EQ(batch.functions.at(0).mangled_name, std::string("a\0b", 3));
  EXPECT_EQ(batch.samples.at(0).counts.weighted_not_issued, -0.25);
}

TEST_F(Part, CutOrDamagedAnywhereKeepsTheWholeRecordsBefore) {
  for (size_t at = 0; at < bytes.size(); ++at) {
    const size_t whole = at < first_size ? 0 : 1;
    EXPECT_EQ(batches_in(bytes.substr(0, at)), whole) << at;
    std::string damaged = bytes;
    damaged[at] ^= 0x40;
    EXPECT_EQ(batches_in(damaged), whole) << at;
  }
}

TEST_F(Part, IsPickedUpAgainWhenATornRecordIsCompleted) {
  write_file(path, bytes.substr(0, first_size + 20));
  PartReader reader(part);
  EXPECT_TRUE(reader.next());
  EXPECT_FALSE(reader.next());
  EXPECT_EQ(reader.unread_bytes(), 20);
  write_file(path, bytes);
  EXPECT_EQ(reader.next().value().process.pid, 2);
}

TEST_F(Part, ACubinIsGivenBackOnlyIfItHasItsHash) {
  const uint64_t hash = content_hash("image");
  EXPECT_EQ(read_cubin(folder.path(), hash), "");
  write_cubin(folder.path(), hash, "image");
  write_cubin(folder.path(), hash + 1, "damaged");
  EXPECT_EQ(read_cubin(folder.path(), hash), "image");
  EXPECT_EQ(read_cubin(folder.path(), hash + 1), "");
}

TEST(Folding, SumsBatchesAndSharesNamesBetweenProcesses) {
  const TempDir folder;
  ProfileWriter writer(folder.path() / "profile");
  const Index first = writer.add_process();
  const Index second = writer.add_process();
  Batch opening = batch_of(1, {{7, "a"}, {7, "b"}}, {"wait", "barrier"}, 10);
  opening.incidents = {{.kind = IncidentKind::kUnsampledLaunches}};
  writer.fold(first, opening);
  writer.fold(second, batch_of(2, {{7, "b"}}, {"barrier"}, 10));
  writer.fold(first, batch_of(1, {}, {}, 20));
  EXPECT_EQ(writer.functions().size(), 2);
  writer.finish({.kernels = {"a", "b"}}, {.functions = {{.short_name = "a"}, {.short_name = "b"}}});

  const Profile profile = read_profile(folder.path() / "profile");
  EXPECT_THAT(profile.run.kernels, ElementsAre("a", "b"));
  EXPECT_THAT(profile.stalls, ElementsAre("wait", "barrier"));
  EXPECT_TRUE(profile.incidents.empty());  // the later batch no longer had it
  ASSERT_EQ(profile.samples.size(), 2);
  EXPECT_EQ(profile.samples[0].counts.raw, 20);
  EXPECT_EQ(profile.samples[0].counts.weighted, 21);
  const Sample& other = profile.samples[1];
  EXPECT_THAT((std::vector{other.context, other.function, other.stall}), ElementsAre(1, 1, 1));
}

}  // namespace
}  // namespace pcsample
