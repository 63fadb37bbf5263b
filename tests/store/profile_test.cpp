// Profiles in each released format version. They are never changed: every later release must open
// them whole.

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "store/packing.h"
#include "store/profile_reader.h"
#include "store/sqlite.h"
#include "tests/support/known_answers.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Fixture {
  const char* name;
  Mode mode;
  uint64_t received;
  size_t instructions;
};

fs::path fixture_path(const std::string& name) { return fs::path(FIXTURE_DIR) / (name + ".db"); }

class Recorded : public testing::TestWithParam<Fixture> {
 protected:
  // The view's rows, as its key columns joined by colons, with their samples.
  std::map<std::string, double> view(const std::string& key, const std::string& name) {
    sql::Statement select(database, "SELECT " + key + ", samples FROM " + name);
    std::map<std::string, double> rows;
    std::string text;
    for (double samples = 0; select.next(text, samples);) rows[text] = samples;
    return rows;
  }

  Profile profile = read_profile(fixture_path(GetParam().name));
  sql::Database database{fixture_path(GetParam().name), sql::Database::Access::kRead};
};
INSTANTIATE_TEST_SUITE_P(Versions, Recorded,
                         testing::Values(Fixture{"v1-continuous", Mode::kContinuous, 439484, 784},
                                         Fixture{"v1-windows", Mode::kWindows, 1950170, 784}));

TEST_P(Recorded, OpensWhole) {
  EXPECT_EQ(profile.run.command, "./hotspots");
  EXPECT_EQ(profile.contexts.at(0).setup.mode, GetParam().mode);
  EXPECT_EQ(profile.contexts.at(0).totals.received, GetParam().received);
  size_t instructions = 0;
  for (const Function& function : profile.code.functions)
    instructions += function.instructions.size();
  EXPECT_EQ(instructions, GetParam().instructions);
  uint64_t sliced = 0;
  for (const Slice& slice : profile.slices) sliced += slice.raw;
  EXPECT_EQ(sliced, assess(profile).shown);
  EXPECT_DOUBLE_EQ(analyze(profile, {.from_s = 0}).total.counts.weighted,
                   analyze(profile).total.counts.weighted);
  EXPECT_GT(profile.processes.at(0).ledger.startup_ns, 0);
  EXPECT_TRUE(assess(profile).complete);
  expect_planted_answers(profile);
}

TEST_P(Recorded, HoldsTheCubinOfEachFunction) {
  std::set<uint64_t> hashes;
  for (const StoredCubin& cubin : profile.cubins) hashes.insert(content_hash(unpack_cubin(cubin)));
  for (const Function& function : profile.code.functions) {
    EXPECT_TRUE(hashes.contains(function.cubin_hash)) << function.short_name;
  }
}

TEST_P(Recorded, ViewsAgreeWithTheAnalysis) {
  const Analysis analysis = analyze(profile);
  const auto name = [&](const auto& row) { return profile.code.functions[row.kernel].short_name; };
  std::map<std::string, double> kernels;
  std::map<std::string, double> lines;
  std::map<std::string, double> instructions;
  std::map<std::string, double> stalls;
  for (const KernelRow& row : analysis.kernels) kernels[name(row)] = row.cost.counts.weighted;
  for (const LineRow& row : analysis.lines) {
    lines[name(row) + profile.code.files.at(row.place.file).path + std::to_string(row.place.line)] =
        row.cost.counts.weighted;
  }
  for (const InstructionRow& row : analysis.instructions) {
    instructions[name(row) + std::to_string(row.offset)] = row.cost.counts.weighted;
  }
  for (const StallCost& row : analysis.total.stalls) {
    stalls[profile.stalls[row.stall]] = row.counts.weighted;
  }
  EXPECT_EQ(view("kernel", "kernels"), kernels);
  EXPECT_EQ(view("kernel || file || line", "lines"), lines);
  EXPECT_EQ(view("kernel || offset", "instructions"), instructions);
  EXPECT_EQ(view("stall", "stalls"), stalls);
}

// Three ranks on simulated GPUs, at period 10. Each runs 400 ms of alpha; the first 270 of beta,
// and the last 540. The second shares the first one's GPU. All are traced.
TEST(Format2, OpensWithItsRanksSlicesSpreadsAndTraces) {
  const Profile profile = read_profile(fixture_path("v2-simulated-ranks"));
  EXPECT_EQ(profile.run.scope, "--ranks 0-2");
  EXPECT_EQ(profile.processes.at(2).rank.value().number, 2);
  EXPECT_EQ(profile.processes.at(2).rank.value().job_size, 4);
  EXPECT_EQ(profile.spreads.size(), 4);
  EXPECT_EQ(profile.slices.size(), 20);
  EXPECT_EQ(content_hash(unpack_cubin(profile.cubins.at(0))),
            profile.code.functions.at(1).cubin_hash);

  const Analysis analysis = analyze(profile);
  EXPECT_EQ(analysis.health.shown, 7'912'266);
  EXPECT_THAT(analysis.health.notices.at(0).text, HasSubstr("Rank 1: Left out, because rank 0"));
  EXPECT_NEAR(analysis.kernels.at(0).balance.most_ns, 132 * 540e6, 1e6);
  EXPECT_NEAR(analysis.kernels.at(0).evidence.extrapolation, 0.025, 0.005);
  EXPECT_EQ(analysis.lines.at(0).place.line, 5);
  const Analysis early = analyze(profile, {.to_s = 0.3});
  EXPECT_EQ(profile.code.functions.at(early.kernels.at(0).kernel).short_name, "advect");
  EXPECT_EQ(analysis.trace.kernels.count, 2010);
  EXPECT_EQ(analysis.trace.copies.bytes, 3'000'000);
  EXPECT_EQ(label_path(*analysis.trace.labels.at(1).trace, analysis.trace.labels[1].label),
            "step / advect");
  EXPECT_THAT(early.health.notices.back().text, testing::Not(HasSubstr("whole run's pattern")));
}

// These two are of `workloads labelled` on an H200, where advect has three times diffuse's work.
TEST(Format2, OpensWithRealWindowsAndLabels) {
  const Profile profile = read_profile(fixture_path("v2-windows"));
  const Analysis analysis = analyze(profile);
  EXPECT_TRUE(analysis.health.complete);
  EXPECT_EQ(analysis.health.shown, 709'096);
  EXPECT_EQ(profile.contexts.at(0).totals.windows, 5);
  EXPECT_NEAR(share_of(profile, "advect"), 0.75, 0.001);
  EXPECT_EQ(analysis.trace.kernels.count, 800);
  EXPECT_NEAR(analysis.trace.share(analysis.trace.labels.at(0).all), 0.75, 0.001);
  EXPECT_EQ(profile.code.files.at(analysis.lines.at(0).place.file).state, SourceState::kStored);
}

TEST(Format2, OpensWithRealRanksThatShareAGpu) {
  const Profile profile = read_profile(fixture_path("v2-mpi"));
  const Analysis analysis = analyze(profile);
  EXPECT_EQ(profile.processes.at(0).program, "mpirun");
  EXPECT_EQ(profile.processes.at(2).rank.value().number, 1);
  EXPECT_EQ(analysis.health.shown, 195'819);
  EXPECT_THAT(analysis.health.notices.at(0).text, HasSubstr("Rank 1: Left out, because rank 0"));
  EXPECT_EQ(analysis.trace.kernels.count, 400);
}

class Damaged : public testing::Test {
 protected:
  std::string refusal_of(const std::string& content, const char* statement = nullptr) {
    write_file(path, content);
    if (statement != nullptr)
      sql::Database(path, sql::Database::Access::kCreate).execute(statement);
    try {
      const Profile profile = read_profile(path);
      return analyze(profile).kernels.empty() ? "empty" : "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  TempDir folder;
  fs::path path = folder.path() / "profile.db";
  std::string sound = read_file(fixture_path("v1-continuous"));
};

TEST_F(Damaged, IsRefusedWithItsCause) {
  EXPECT_EQ(refusal_of(sound), "");
  EXPECT_THAT(refusal_of("kernel,samples\n" + std::string(200, 'x')), HasSubstr("not a database"));
  EXPECT_THAT(refusal_of(""), HasSubstr("is not a pcsample profile"));
  EXPECT_THAT(refusal_of("", "CREATE TABLE t (x)"), HasSubstr("is not a pcsample profile"));
  EXPECT_THAT(refusal_of(sound, "PRAGMA user_version = 99"), HasSubstr("use a newer pcsample"));
  EXPECT_THAT(refusal_of(sound.substr(0, sound.size() / 2)), HasSubstr("malformed"));
  for (const char* change :
       {"DELETE FROM _sample WHERE function = 0", "DELETE FROM _stall", "DELETE FROM _run",
        "UPDATE _frame SET caller = id", "UPDATE _instruction SET user_frame = 9999"}) {
    EXPECT_THAT(refusal_of(sound, change), HasSubstr("is damaged")) << change;
  }
}

TEST_F(Damaged, OverTheLimitIsRefusedUnread) {
  write_file(path, sound);
  fs::resize_file(path, (uint64_t{32} << 30) + 1);  // which takes no room on disk
  EXPECT_THAT([this] { read_profile(path); },
              testing::ThrowsMessage<Error>(HasSubstr("over the limit of 32 GiB")));
}

TEST_F(Damaged, InItsTraceIsRefused) {
  const std::string traced = read_file(fixture_path("v2-simulated-ranks"));
  EXPECT_EQ(refusal_of(traced), "");
  for (const char* change :
       {"DELETE FROM _trace", "DELETE FROM _traced_kernel", "UPDATE _label SET parent = id",
        "UPDATE _label SET name = zeroblob(300)", "UPDATE _operation SET label = 99",
        "UPDATE _operation SET end_ns = 1", "UPDATE _operation_sum SET activity = 99",
        "UPDATE _device_time SET kernels_ns = 1 << 62", "INSERT INTO _trace VALUES (99)"}) {
    EXPECT_THAT(refusal_of(traced, change), HasSubstr("its traces do not add up")) << change;
  }
}

TEST_F(Damaged, ToComputeWithoutEndIsRefused) {
  EXPECT_THAT(refusal_of(sound, R"(
      DROP TABLE _stall;
      CREATE VIEW _stall AS WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n)
      SELECT id, 'x' AS name FROM n)"),
              HasSubstr("cannot read"));
  const std::string widened =
      "ALTER TABLE _instruction RENAME COLUMN routine TO was;"
      "ALTER TABLE _instruction ADD COLUMN routine DEFAULT '" +
      std::string(100'000, 'x') + "'";
  EXPECT_THAT(refusal_of(sound, widened.c_str()), HasSubstr("yields more than it holds"));
}

TEST_F(Damaged, ByRandomBytesIsReadOrRefusedButNeverCrashes) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string content = sound;
    for (int i = 0; i < 4; ++i) content[random() % content.size()] = static_cast<char>(random());
    refused += refusal_of(content).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace pcsample::test
