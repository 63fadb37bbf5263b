// 200 seeded kills, of the program, the launcher or both, at any moment of a run or a merge.

#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "store/sqlite.h"
#include "tests/support/fake_run.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int kKillsPerSeed = 25;

class Killed : public FakeRun, public testing::WithParamInterface<int> {
 protected:
  Killed() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

  // The time that it takes undisturbed.
  Clock::duration rehearse(const Command& words) {
    const Clock::time_point begin = Clock::now();
    EXPECT_EQ(box.run(words).status, 0);
    return Clock::now() - begin;
  }

  // Half of the kills come in the last third, when the outputs are written.
  void kill_during(const Command& words, Clock::duration usual, bool has_program) {
    const pid_t launcher = box.start(Command{"env", "TMPDIR=" + temporary.path().string()} + words);
    const double earliest = random() % 2 == 0 ? 0 : 0.7;
    std::this_thread::sleep_for(usual * std::uniform_real_distribution(earliest, 1.05)(random));
    pid_t program = 0;
    std::ifstream("/proc/" + std::to_string(launcher) + "/task/" + std::to_string(launcher) +
                  "/children") >>
        program;
    const std::array victims = {launcher, -launcher,
                                has_program && program > 0 ? program : launcher};
    kill(victims.at(random() % victims.size()), SIGKILL);
    box.wait(launcher);
    while (wait(nullptr) > 0) continue;  // orphans
  }

  void expect_sound(const std::string& name) {
    EXPECT_NO_THROW(box.profile(name));
    sql::Database database(box.path(name), sql::Database::Access::kRead);
    std::string verdict;
    sql::Statement(database, "PRAGMA integrity_check").next(verdict);
    EXPECT_EQ(verdict, "ok");
    EXPECT_TRUE(fs::is_empty(temporary.path()));
  }

  // A kill in the instant before a workspace has its name leaves it, with no samples in it.
  std::vector<std::string> outputs() const {
    std::vector<std::string> names = box.files();
    std::erase_if(names, [](const std::string& name) { return name.find(".parts-") != name.npos; });
    return names;
  }

  TempDir temporary;
  std::mt19937 random{static_cast<unsigned>(GetParam())};
};

class KilledRun : public Killed {};
class KilledMerge : public Killed {};
INSTANTIATE_TEST_SUITE_P(Seeds, KilledRun, testing::Range(0, 6));
INSTANTIATE_TEST_SUITE_P(Seeds, KilledMerge, testing::Range(6, 8));

TEST_P(KilledRun, LeavesTheEarlierProfileAndANewOneThatNeverPassesForWhole) {
  const int period = GetParam() % 2 == 0 ? 17 : 10;
  const Command words =
      command({"--period", std::to_string(period)}, {"launch alpha 1000 120", "sync"});
  const Clock::duration usual = rehearse(words);
  const std::string earlier = read_file(FIXTURE_DIR "/v1-windows.db");
  for (int i = 0; i < kKillsPerSeed; ++i) {
    write_file(box.path("pcsample.db"), earlier);
    fs::remove(box.path("pcsample.db.old"));
    kill_during(words, usual, true);
    outcome = box.pcsample({"report"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_sound("pcsample.db");
    EXPECT_THAT(outputs(),
                testing::IsSubsetOf({"pcsample.db", "pcsample.db.old", "pcsample.html"}));
    EXPECT_THAT(read_file(box.path("pcsample.html")), testing::EndsWith("</html>\n"));
    if (read_file(box.path("pcsample.db")) == earlier) continue;
    EXPECT_TRUE(read_file(box.path("pcsample.db.old")) == earlier);
    profile = box.profile();
    if (complete()) {
      EXPECT_NEAR(samples_of(profile, "alpha") / per_ms(period), 120, 0.1) << outcome.out;
    }
  }
}

TEST_P(KilledMerge, LeavesTheEarlierProfileOrTheWholeNewOne) {
  const std::string run = FIXTURE_DIR "/v1-continuous";
  const Command words = {built("bin/pcsample"), "merge",          "-fo", "all.db",
                         run + ".db",           run + "-rerun.db"};
  const Clock::duration usual = rehearse(words);
  const std::string merged = read_file(box.path("all.db"));
  const std::string earlier = read_file(FIXTURE_DIR "/v1-windows.db");
  for (int i = 0; i < kKillsPerSeed; ++i) {
    write_file(box.path("all.db"), earlier);
    kill_during(words, usual, false);
    ASSERT_EQ(box.pcsample({"report", "all.db"}).status, 0);
    expect_sound("all.db");
    EXPECT_THAT(outputs(), testing::ElementsAre("all.db"));
    const std::string left = read_file(box.path("all.db"));
    EXPECT_TRUE(left == earlier || left == merged);
  }
}

}  // namespace
}  // namespace pcsample::test
