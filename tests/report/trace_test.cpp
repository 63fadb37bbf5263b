// The reports of a trace that was recorded on the simulated GPU.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "store/profile_reader.h"
#include "tests/report/rendering.h"
#include "tests/support/sandbox.h"

namespace pcsample {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kFixture = FIXTURE_DIR "/v2-simulated-ranks.db";

json rows_of(const Profile& profile, By by) {
  return json::parse(render(profile, {Format::kJson, by})).at("rows");
}

double sum_of(const json& rows, const char* field) {
  double sum = 0;
  for (const json& row : rows) sum += row.at(field).get<double>();
  return sum;
}

double ask(const std::string& sql) {
  return std::stod(test::Sandbox().run({"sqlite3", "-readonly", kFixture, sql}).out);
}

TEST(TraceReport, AgreesWithTheViewsInEveryRanking) {
  const Profile profile = read_profile(kFixture);
  const double kernels_ns = ask("SELECT sum(total_ns) FROM durations WHERE activity = 'kernel'");
  const double all_ns = ask("SELECT sum(duration_ns) FROM operations");
  EXPECT_GT(all_ns, kernels_ns);
  EXPECT_EQ(sum_of(rows_of(profile, By::kDuration), "total_ns"), all_ns);
  EXPECT_DOUBLE_EQ(sum_of(rows_of(profile, By::kDuration), "share"), 1);
  EXPECT_EQ(sum_of(rows_of(profile, By::kLaunch), "duration_ns"), kernels_ns);
  EXPECT_EQ(sum_of(rows_of(profile, By::kKernel), "duration_ns"), kernels_ns);
  EXPECT_EQ(sum_of(rows_of(profile, By::kStream), "kernels_ns"), kernels_ns);
  EXPECT_EQ(sum_of(rows_of(profile, By::kStream), "copies_ns"), all_ns - kernels_ns);
  EXPECT_EQ(sum_of(rows_of(profile, By::kRange), "own_ns"),
            ask("SELECT sum(total_ns) FROM durations WHERE label IS NOT NULL"));
  EXPECT_EQ(sum_of(rows_of(profile, By::kDevice), "idle_ns"),
            ask("SELECT sum(idle_ns) FROM devices"));
}

TEST(TraceReport, SumsPartsOfTheRunToTheWhole) {
  const Profile profile = read_profile(kFixture);
  const TraceSummary whole = summarize_traces(profile, {});
  const TraceSummary early = summarize_traces(profile, {.to_s = 0.3});
  const TraceSummary late = summarize_traces(profile, {.from_s = 0.3});
  EXPECT_GT(early.kernels.count * late.kernels.count, 0);
  EXPECT_EQ(early.kernels.total_ns + late.kernels.total_ns, whole.kernels.total_ns);
  EXPECT_EQ(summarize_traces(profile, {.from_s = 0}).overlap.idle, whole.overlap.idle);
}

// As the Trace Event format has it: the events of a thread nest or do not overlap.
TEST(ChromeTrace, HasEveryOperationOnANamedThreadThatIsFree) {
  Profile profile = read_profile(kFixture);
  std::vector<GpuOperation>& operations = profile.traces.at(0).operations;
  GpuOperation branch = operations.at(0);
  branch.begin_ns += 1000;
  branch.end_ns += 1000;
  operations.push_back(branch);

  std::map<std::pair<int, int>, double> free_us;
  double total_us = 0;
  const json document = json::parse(render(profile, {Format::kChromeTrace}));
  for (const json& event : document.at("traceEvents")) {
    const std::pair<int, int> thread(event.at("pid"), event.at("tid"));
    if (event.at("ph") == "M") {
      EXPECT_TRUE(event.at("args").at("name").is_string());
      free_us[thread] = 0;
      continue;
    }
    ASSERT_EQ(event.at("ph"), "X");
    EXPECT_TRUE(free_us.contains({thread.first, 0}));
    EXPECT_GE(event.at("ts").get<double>() + 1e-4, free_us.at(thread));
    free_us[thread] = event.at("ts").get<double>() + event.at("dur").get<double>();
    total_us += event.at("dur").get<double>();
  }
  EXPECT_NEAR(1e3 * total_us,
              ask("SELECT sum(duration_ns) FROM operations") +
                  static_cast<double>(branch.end_ns - branch.begin_ns),
              1);
}

TEST(TraceReport, KeepsHostileLabelsText) {
  Profile profile = read_profile(kFixture);
  for (Trace& trace : profile.traces) {
    for (Label& label : trace.labels) label.name = "=<img src=x>\"\\\x1b[2J\xff\n";
    for (TracedKernel& kernel : trace.kernels) kernel.short_name = trace.labels.at(0).name;
  }
  for (const By by : {By::kDuration, By::kLaunch, By::kRange}) {
    EXPECT_THAT(render(profile, {Format::kText, by}),
                AllOf(HasSubstr("<img"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(render(profile, {Format::kCsv, by}),
                AllOf(HasSubstr("\"'=<img"), Not(HasSubstr("\"=<"))));
  }
  EXPECT_THAT(render(profile, {Format::kHtml}),
              AllOf(HasSubstr("&#60;img"), Not(HasSubstr("<img"))));
  EXPECT_TRUE(json::accept(render(profile, {Format::kChromeTrace})));
}

}  // namespace
}  // namespace pcsample
