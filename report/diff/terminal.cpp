// The diff as text.
#include <fmt/format.h>

#include "report/diff/words.h"
#include "report/paragraphs.h"

namespace pcsample {
namespace {

using Look = Column::Look;

// The figures that every table starts with. `~` marks a row that is within noise.
struct Figures {
  const Change* time;
  Presence presence = kInBoth;
};

class DiffScreen {
 public:
  DiffScreen(std::ostream& out, const DiffReport& report, const Terminal& terminal)
      : report_(report), diff_(report.diff), screen_(out, terminal) {}

  void show(Notice::Level level) { show_notices(screen_, diff_.notices, level); }

  void show_gate() {
    if (!report_.gate) return;
    const Gate& gate = *report_.gate;
    screen_.paragraph("Gate", describe_verdict(diff_, gate),
                      gate.passed() ? Ink::kBold : Ink::kRed);
    screen_.paragraph("Warning", describe_resolution(diff_, gate), Ink::kYellow);
  }

  void show_changes() {
    for (const Side side : kSides) {
      screen_.paragraph(side == kBase ? "Base" : "New",
                        report_.paths[side] + ": " + describe_run(diff_.profile(side)));
    }
    const Change& total = diff_.total;
    if (diff_.kernels.empty()) return screen_.paragraph("SM time", "There is none to compare.");
    screen_.paragraph(
        "SM time", fmt::format("{} to {}: {} {}, {} noise", time_text(total.sm_ns(kBase)),
                               time_text(total.sm_ns(kNew)), change_text(total), noise_text(total),
                               total.beyond_noise() ? "beyond" : "within"));
    show_kernels();
    show_lines();
    show_families();
    screen_.blank();
    const size_t kernels = diff_.kernels.size();
    const size_t lines = diff_.lines.size();
    if (report_.shown(kernels) < kernels || report_.shown(lines) < lines) {
      screen_.paragraph("Rows",
                        fmt::format("{} of {} kernels and {} of {} lines; --top 0 shows all.",
                                    report_.shown(kernels), kernels, report_.shown(lines), lines));
    }
    screen_.paragraph("Note", fmt::format("~ is within noise, at 95%. {}", kSmTimeMeaning),
                      Ink::kYellow);
  }

 private:
  void show_kernels() {
    const auto& rows = diff_.kernels;
    show_table(report_.shown(rows.size()),
               [&](size_t i) {
                 return Figures{&rows[i].time, presence_of(rows[i])};
               },
               {{"kernel", Look::kText, [&](size_t i) { return kernel_label(diff_, rows[i]); }},
                {"largest stall change", Look::kPhrase,
                 [&](size_t i) { return main_family_change(rows[i].families); }}});
  }

  void show_lines() {
    const auto& rows = diff_.lines;
    std::vector<Column> columns = {
        {"line", Look::kPlace, [&](size_t i) { return line_label(diff_, rows[i]); }},
        {"source", Look::kText, [&](size_t i) { return line_text(report_, rows[i]); }}};
    const Column kernel{"kernel", Look::kText, [&](size_t i) {
                          return kernel_label(diff_, diff_.kernels[rows[i].kernel]);
                        }};
    if (diff_.kernels.size() > 1) columns.insert(columns.begin(), kernel.spared());
    show_table(
        report_.shown(rows.size()),
        [&](size_t i) {
          return Figures{&rows[i].time, presence_of(rows[i])};
        },
        columns);
  }

  void show_families() {
    const std::vector<size_t> order = families_by_change(diff_.families);
    show_table(order.size(), [&](size_t i) { return Figures{&diff_.families[order[i]]}; },
               {{"stall family", Look::kPhrase,
                 [&](size_t i) { return std::string(kFamilyNames[order[i]]); }}});
  }

  void show_table(size_t rows, const std::function<Figures(size_t)>& at,
                  const std::vector<Column>& names) {
    const auto time_in = [&](Side side) {
      return [&, side](size_t i) {
        return at(i).presence[side] ? time_text(at(i).time->sm_ns(side)) : "";
      };
    };
    Table table{rows};
    table.shown = {
        {"", Look::kCount, [&](size_t i) { return at(i).time->beyond_noise() ? "" : "~"; }},
        {"change", Look::kCount,
         [&](size_t i) { return change_text(*at(i).time, at(i).presence); }},
        {"noise", Look::kCount,
         [&](size_t i) { return at(i).presence == kInBoth ? noise_text(*at(i).time) : ""; }},
        {"base", Look::kCount, time_in(kBase)},
        {"new", Look::kCount, time_in(kNew)}};
    table.shown.insert(table.shown.end(), names.begin(), names.end());
    table.emphasis = [&](size_t i) {
      return at(i).time->beyond_noise() ? Emphasis::kNormal : Emphasis::kFaint;
    };
    screen_.blank();
    screen_.table(table);
  }

  const DiffReport& report_;
  const Diff& diff_;
  Screen screen_;
};

}  // namespace

void write_diff_text(std::ostream& out, const DiffReport& report, const Terminal& terminal) {
  DiffScreen screen(out, report, terminal);
  screen.show(Notice::Level::kLoss);
  screen.show_changes();
  screen.show(Notice::Level::kInfo);
  screen.show_gate();
}

void write_diff_verdict(std::ostream& out, const DiffReport& report, const Terminal& terminal) {
  DiffScreen screen(out, report, terminal);
  screen.show(Notice::Level::kLoss);
  screen.show_gate();
}

}  // namespace pcsample
