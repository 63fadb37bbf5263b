// The summary after a run, and the report as text.
#include <fmt/format.h>

#include <algorithm>

#include "report/formats.h"
#include "report/gaps.h"
#include "report/rankings.h"
#include "report/screen.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Level = Notice::Level;

constexpr size_t kRoomyColumns = 120;
constexpr size_t kSummaryRows = 5;
constexpr size_t kSummaryNotices = 3;  // of each level

void show_notices(Screen& screen, std::vector<Notice> notices, Level level,
                  size_t most = kUnlimited) {
  std::erase_if(notices, [level](const Notice& notice) { return notice.level != level; });
  const auto show = [&](std::string_view text) {
    const bool loss = level == Level::kLoss;
    screen.paragraph(loss ? "Loss" : "Note", text, loss ? Ink::kRed : Ink::kYellow);
  };
  const size_t shown = std::min(most, notices.size());
  for (size_t i = 0; i < shown; ++i) show(notices[i].text);
  if (shown < notices.size()) {
    show(fmt::format("{} more, which `pcsample report` lists.", notices.size() - shown));
  }
}

void show_setup(Screen& screen, const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  screen.paragraph("GPU", describe_gpus(profile));
  screen.paragraph("Sampling", fmt::format("{}, period {}, {} samples, coverage {}",
                                           describe_modes(profile), describe_periods(profile),
                                           format_count(static_cast<double>(analysis.health.shown)),
                                           format_share(analysis.health.coverage)));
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

void show_hottest_line(Screen& screen, const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  const LineRow& line = analysis.lines.front();
  screen.paragraph("Hottest", fmt::format("{}: {} {}", place_label(profile.code, line.place),
                                          describe_cost(profile, line.cost),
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
    return;
  }
  show_notices(screen, notices, Level::kLoss, kSummaryNotices);
  show_setup(screen, analysis);
  screen.blank();
  screen.table(ranking_table(analysis, By::kKernel, kSummaryRows));
  screen.blank();
  Table lines = ranking_table(analysis, By::kLine, kSummaryRows);
  const bool narrow = terminal.width > 0 && terminal.width < kRoomyColumns;
  if (narrow && analysis.lines.front().place.file != kNone) {
    // The kernels are named just above, and the source needs the room.
    std::erase_if(lines.shown, [](const Column& column) { return column.name == "kernel"; });
  }
  screen.table(lines);
  screen.blank();
  show_hottest_line(screen, analysis);
  show_notices(screen, notices, Level::kInfo, kSummaryNotices);
  show_overhead(screen, analysis.health.overhead);
  screen.line("Wrote", outputs.profile + (outputs.html.empty() ? "" : " and " + outputs.html));
  screen.line("Next", fmt::format("pcsample report {} --by instruction", outputs.profile));
}

void write_text_report(std::ostream& out, const Analysis& analysis, const Table& ranking,
                       const Terminal& terminal) {
  Screen screen(out, terminal);
  const std::vector<Notice> notices = all_notices(analysis);
  show_notices(screen, notices, Level::kLoss);
  screen.paragraph("Command", analysis.profile.run.command);
  if (ranking.rows > 0) {
    show_setup(screen, analysis);
    show_overhead(screen, analysis.health.overhead);
    screen.blank();
    screen.table(ranking);
    screen.blank();
    if (ranking.omitted > 0) {
      screen.paragraph("Rows", fmt::format("{} of {}; --top 0 shows all.", ranking.rows,
                                           ranking.rows + ranking.omitted));
    }
    screen.paragraph("Note", kShareMeaning, Ink::kYellow);
  }
  show_notices(screen, notices, Level::kInfo);
}

}  // namespace pcsample
