// Each format's own reader finds the totals of the SQL views.

#include "tests/exports/readers.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "store/sqlite.h"
#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

class Export : public testing::TestWithParam<Reader> {
 protected:
  void SetUp() override { require_program(GetParam().program, GetParam().package); }

  // Copies a recording, and changes the copy.
  void take(const std::string& fixture, const char* changes = "") {
    write_file(box.path("run.db"), read_file(FIXTURE_DIR "/" + fixture));
    sql::Database(box.path("run.db"), sql::Database::Access::kCreate).execute(changes);
  }

  // `condition` picks from the view `samples` what `options` picks in a report.
  void expect_the_views_totals(const Command& options = {}, const std::string& condition = "1") {
    const Reading reading =
        GetParam().read(box, Command{"report", "run.db", "--format", GetParam().format} + options);
    sql::Database database(box.path("run.db"), sql::Database::Access::kRead);
    const auto top = [&](const std::string& group) {
      std::pair<std::string, double> row;
      sql::Statement(database, "SELECT " + group + ", sum(samples) FROM samples WHERE " +
                                   condition + " GROUP BY 1 ORDER BY 2 DESC")
          .next(row.first, row.second);
      return row;
    };
    const auto expect_top = [](const auto& read, const std::string& name, double samples) {
      ASSERT_THAT(read, testing::Contains(testing::Key(name)));
      EXPECT_LT(std::abs(read.at(name) - samples), 1) << name;
      for (const auto& [other, cost] : read) EXPECT_LE(cost, read.at(name)) << other;
    };
    EXPECT_NEAR(reading.total, top("'all'").second, 0.5);
    const auto [kernel, kernel_samples] = top("kernel");
    expect_top(reading.functions, letters_of(kernel), kernel_samples);
    const auto [line, line_samples] = top("file || ':' || line");
    expect_top(reading.lines, line.substr(line.rfind('/') + 1), line_samples);
  }

  Sandbox box;
};

TEST_P(Export, OfEachRecording) {
  for (const char* fixture : {"v1-continuous.db", "v1-continuous-rerun.db", "v1-windows.db"}) {
    SCOPED_TRACE(fixture);
    take(fixture);
    expect_the_views_totals();
  }
}

// This kernel's hot line has a library function inlined at it.
TEST_P(Export, OfOneKernel) {
  take("v1-windows.db");
  expect_the_views_totals({"--kernels", "atomics"}, "kernel = 'atomics'");
}

TEST_P(Export, OfOneStallReason) {
  take("v1-continuous.db");
  expect_the_views_totals({"--stall", "wait"}, "stall = 'wait'");
}

// Rounded one by one, most of these would be nothing.
TEST_P(Export, OfFractionalWeights) {
  take("v1-windows.db", "UPDATE _sample SET weighted = raw * 0.0037, weighted_not_issued = 0");
  expect_the_views_totals();
}

TEST_P(Export, OfHostileNames) {
  take("v1-windows.db", R"sql(
      CREATE TEMP VIEW bad AS
      SELECT '(1) =a;b,"c''<d>&e' || char(10) || 'fn=f' || char(13, 27) || '[2J #7 8' AS text;
      UPDATE _run SET command = (SELECT text FROM bad);
      UPDATE _function SET short_name = (SELECT text FROM bad) || id;
      UPDATE _frame SET function = (SELECT text FROM bad) WHERE caller IS NOT NULL;
      UPDATE _file SET path = '/' || (SELECT text FROM bad) || path;
      UPDATE _stall SET name = (SELECT text FROM bad) || id WHERE name != 'wait';
      UPDATE _stall SET name = 'samples' WHERE name = 'wait';)sql");
  expect_the_views_totals();
}

TEST_P(Export, KeepsInstantiationsOfATemplateApart) {
  take("v1-continuous.db", R"sql(
      UPDATE _function SET short_name = 'scale<' || id || '>',
        mangled_name = '_Z5scaleILi' || id || 'EEvv')sql");
  expect_the_views_totals();
}

INSTANTIATE_TEST_SUITE_P(Readers, Export, testing::ValuesIn(all_readers()),
                         [](const auto& test) { return test.param.format; });

}  // namespace
}  // namespace pcsample::test
