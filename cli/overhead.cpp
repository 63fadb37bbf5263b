// pcsample overhead: times a program with and without sampling.

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/options.h"

namespace pcsample {
namespace {

constexpr size_t kMostRuns = 10'000;

constexpr const char* kExamples = R"(Examples:
  pcsample overhead ./app
  pcsample overhead --period 10,12,auto --runs 10 ./app input.dat
  pcsample overhead --max 5 --format json ./app)";

double seconds_of(const Ending& ending, std::string_view how) {
  if (ending.status != 0) {
    throw Error(fmt::format("the program ended with status {} {}", ending.status, how));
  }
  return seconds(ending.wall_ns);
}

double run_plain(Words command) {
  return seconds_of(Program(command, {}, Streams::kSilenced).wait(), "without sampling");
}

void run_sampled(Words command, const Settings& settings, PairedRuns& runs) {
  const Profile profile = record_in_scratch(command, settings);
  const Ending ending{profile.run.exit_status.value(), profile.run.wall_ns};
  runs.sampled_s.push_back(seconds_of(ending, "under sampling"));
  const Health health = assess(profile);
  // A run that was not sampled would show no overhead.
  if (profile.samples.empty()) throw Error(health.notices.front().text);
  if (!health.complete && std::exchange(runs.complete, false)) {
    say(fmt::format("at period {}: {}", runs.period, health.notices.front().text));
  }
  runs.stated_percent.push_back(health.overhead.percent);
}

std::vector<MeasuredOverhead> measure(Words command, const std::vector<Settings>& sweep,
                                      size_t rounds) {
  std::vector<PairedRuns> runs;
  runs.reserve(sweep.size());
  for (const Settings& settings : sweep) {
    runs.push_back({settings.run.period ? std::to_string(*settings.run.period) : "auto"});
  }
  run_plain(command);  // which warms the caches
  // The plain run takes each place in the order in turn, so that no place favours it.
  const size_t arms = sweep.size() + 1;
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t place = 0; place < arms; ++place) {
      if (const size_t arm = (round + place) % arms; arm < sweep.size()) {
        run_sampled(command, sweep[arm], runs[arm]);
      } else {
        const double plain_s = run_plain(command);
        for (PairedRuns& paired : runs) paired.plain_s.push_back(plain_s);
      }
    }
  }
  std::vector<MeasuredOverhead> rows(runs.size());
  std::transform(runs.begin(), runs.end(), rows.begin(), measure_overhead);
  return rows;
}

bool passes(const MeasuredOverhead& row, double max_percent) {
  if (!row.complete) {
    say(fmt::format("period {} fails --max: its profiles are incomplete", row.period));
  } else if (row.percent > max_percent) {
    say(fmt::format("period {} fails --max: {:.1f}% is over {}%{}", row.period, row.percent,
                    max_percent,
                    row.low_percent <= max_percent ? ", though within noise; raise --runs" : ""));
  }
  return row.complete && row.percent <= max_percent;
}

}  // namespace

int overhead_verb(Words words) {
  CLI::App app(
      "Times PROGRAM with and without sampling, in interleaved runs. It gets no input, and its\n"
      "output is discarded. --period takes a list here.\n\n"
      "  pcsample overhead [OPTIONS] [--] PROGRAM [ARGS...]\n",
      "pcsample overhead");
  app.footer(kExamples);
  SamplingOptions sampling(app);
  size_t rounds = 6;
  std::optional<double> max_percent;
  app.add_option("--runs", rounds, "Pairs of runs for each period")
      ->check(CLI::Range(kLeastPairs, kMostRuns).description(""))
      ->type_name("N")
      ->capture_default_str();
  app.add_option("--max", max_percent, "Exit with 1 if the overhead is above this")
      ->type_name("PCT");
  OutputOptions output(app, {{"text", Format::kText}, {"json", Format::kJson}});
  const std::optional<Words> command = sampling.parse_up_to_command(words);
  if (!command) return 0;
  const std::vector<Settings> sweep = sampling.sweep();
  output.check(command->front());

  const std::vector<MeasuredOverhead> rows = measure(*command, sweep, rounds);
  output.write([&](std::ostream& out, const Terminal& terminal) {
    write_measurements(out, rows, output.format(), terminal);
  });
  bool passed = true;
  for (const MeasuredOverhead& row : rows) passed &= !max_percent || passes(row, *max_percent);
  return passed ? 0 : 1;
}

}  // namespace pcsample
