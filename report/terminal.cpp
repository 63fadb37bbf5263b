// The summary after a run, and the report as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/causes/explainer.h"
#include "report/formats.h"
#include "report/gaps.h"
#include "report/paragraphs.h"
#include "report/rankings.h"
#include "report/screen.h"
#include "report/text.h"
#include "report/trace_tables.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Level = Notice::Level;

constexpr size_t kSummaryRows = 5;
constexpr size_t kSummaryNotices = 3;  // of each level

void show_setup(Screen& screen, const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  if (!profile.contexts.empty()) screen.paragraph("GPU", describe_gpus(profile));
  if (!profile.traces.empty()) screen.paragraph("Trace", describe_trace(analysis.trace));
  if (analysis.kernels.empty()) return;
  screen.paragraph("Sampling", fmt::format("{}, period {}, {} samples, coverage {}",
                                           describe_modes(profile), describe_periods(profile),
                                           format_count(static_cast<double>(analysis.health.shown)),
                                           format_share(analysis.health.coverage)));
  if (analysis.workers.size() > 1)
    screen.paragraph(workers_label(analysis), describe_balance(analysis));
}

void show_overhead(Screen& screen, const Overhead& overhead) {
  // What would print as 0.0 is left out.
  constexpr int64_t kLeastShown = 50'000;
  std::vector<std::string> delays;
  std::vector<std::string> others;
  for (const LedgerEntry& entry : kLedgerEntries) {
    if (entry.unit == LedgerEntry::Unit::kCount || overhead.ledger.*entry.amount < kLeastShown) {
      continue;
    }
    (entry.unit == LedgerEntry::Unit::kDelay ? delays : others)
        .push_back(fmt::format("{} {}{}", entry.label, entry.estimated ? "~" : "",
                               ledger_amount(overhead.ledger, entry)));
  }
  std::string text = fmt::format("{}, {} added", format_share(overhead.percent / 100),
                                 format_duration(overhead.added_ns));
  if (!delays.empty()) text += fmt::format(": {}", fmt::join(delays, ", "));
  if (!others.empty()) text += fmt::format(". Also {}", fmt::join(others, ", "));
  text += " (~ estimated; the rest measured).";
  if (!overhead.advice.empty()) text += " " + overhead.advice;
  screen.paragraph("Overhead", text);
}

void show_costs_and_files(Screen& screen, const Analysis& analysis, const Outputs& outputs) {
  show_overhead(screen, analysis.health.overhead);
  screen.line("Wrote", outputs.profile + (outputs.html.empty() ? "" : " and " + outputs.html));
}

// Not where they would only repeat the kernels.
void show_lines(Screen& screen, const Analysis& analysis) {
  if (!has_hot_lines(analysis, kSummaryRows)) return;
  Table lines = ranking_table(analysis, By::kLine, kSummaryRows);
  for (Column& column : lines.shown) {
    // The kernels are named just above, and the source needs the room.
    column.spare |= column.name == "kernel" && analysis.lines.front().place.file != kNone;
  }
  screen.table(lines);
  screen.blank();
}

void show_hottest_line(Screen& screen, const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  const LineRow& line = analysis.lines.front();
  const std::string name = line.place == Place{} ? profile.code.functions[line.kernel].short_name
                                                 : place_label(profile.code, line.place);
  screen.paragraph("Hottest", fmt::format("{}: {} {}", name, describe_cost(profile, line.cost),
                                          main_stall(profile, line.cost).advice));
}

}  // namespace

void write_losses(std::ostream& out, const Analysis& analysis, const Terminal& terminal) {
  Screen screen(out, terminal);
  show_notices(screen, analysis.health.notices, Level::kLoss);
}

void write_summary(std::ostream& out, const Analysis& analysis, const Outputs& outputs,
                   const Terminal& terminal) {
  Screen screen(out, terminal);
  const std::vector<Notice> notices = all_notices(analysis);
  if (analysis.kernels.empty()) {
    for (const Level level : {Level::kLoss, Level::kInfo}) show_notices(screen, notices, level);
    if (!analysis.trace.durations.empty()) {
      show_setup(screen, analysis);
      screen.blank();
      screen.table(ranking_table(analysis, By::kDuration, 2 * kSummaryRows));
      screen.blank();
      show_costs_and_files(screen, analysis, outputs);
    }
    if (!outputs.merge.empty()) screen.line("Next", outputs.merge);
    return;
  }
  show_notices(screen, notices, Level::kLoss, kSummaryNotices);
  show_setup(screen, analysis);
  screen.blank();
  screen.table(ranking_table(analysis, By::kKernel, kSummaryRows));
  screen.blank();
  show_lines(screen, analysis);
  const std::vector<Advice> advice = Explainer(analysis).top_advice(1);
  show_advice(screen, analysis.profile.code, advice);
  if (advice.empty()) show_hottest_line(screen, analysis);
  show_notices(screen, notices, Level::kInfo, kSummaryNotices);
  show_costs_and_files(screen, analysis, outputs);
  screen.line("Next",
              outputs.merge.empty() ? "pcsample annotate " + outputs.profile : outputs.merge);
  show_sharper(screen, analysis, analysis.kernels.front().kernel);
}

void write_text_report(std::ostream& out, const Analysis& analysis, const Table& ranking,
                       bool of_samples, std::span<const Advice> advice, const Terminal& terminal) {
  Screen screen(out, terminal);
  const std::vector<Notice> notices = all_notices(analysis);
  show_notices(screen, notices, Level::kLoss);
  screen.paragraph("Command", analysis.profile.run.command);
  if (!analysis.kernels.empty() || !analysis.trace.durations.empty()) {
    show_setup(screen, analysis);
    show_overhead(screen, analysis.health.overhead);
    screen.blank();
    if (ranking.rows > 0) {
      screen.table(ranking);
      screen.blank();
    }
    if (ranking.omitted > 0) {
      screen.paragraph("Rows", fmt::format("{} of {}; --top 0 shows all.", ranking.rows,
                                           ranking.rows + ranking.omitted));
    }
  }
  if (of_samples && !analysis.kernels.empty()) {
    show_advice(screen, analysis.profile.code, advice);
    show_sharper(screen, analysis, analysis.kernels.front().kernel);
    screen.paragraph("Note", kShareMeaning, Ink::kYellow);
  }
  show_notices(screen, notices, Level::kInfo);
}

}  // namespace pcsample
