// pcsample diff: what changed between two profiles, and whether that is a regression.

#include <unistd.h>

#include <climits>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/output_path.h"
#include "cli/profile_options.h"
#include "report/diff/diff_report.h"
#include "symbolizer/allowlist.h"

namespace pcsample {
namespace {

constexpr int kShownRows = 10;

constexpr const char* kExamples = R"(Examples:
  pcsample diff
  pcsample diff main.db branch.db --fail-above 5
  pcsample diff main.db branch.db -o diff.html
  pcsample diff run.db --pair transpose_naive transpose_tiled)";

Both<std::string> paths_of(const std::string& base, const std::string& now, bool paired) {
  if (base.empty()) {
    const std::string previous = std::string(kDefaultProfile) + ".old";
    if (std::filesystem::exists(previous)) return {previous, kDefaultProfile};
    throw Error("there is no " + previous + ": record twice here, or name two profiles");
  }
  if (now.empty() && !paired) {
    throw UsageError("name two profiles, or one and a --pair of its kernels");
  }
  return {base, now.empty() ? base : now};
}

// Takes the kernels out of `selection`.
KernelChoice choice_of(Selection& selection, const std::vector<std::string>& pair) {
  KernelChoice choice{std::exchange(selection.kernels, {}),
                      std::exchange(selection.excluded_kernels, {})};
  if (pair.empty()) return choice;
  if (!choice.kernels.empty() || !choice.excluded_kernels.empty()) {
    throw UsageError("--pair chooses the kernels, so leave out --kernels and --exclude-kernels");
  }
  auto& entries = choice.pair.emplace();
  try {
    for (const Side side : kSides) entries[side] = parse_kernel_lists({&pair[side], 1});
    [[maybe_unused]] const Allowlist valid(entries[kBase], entries[kNew]);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return choice;
}

// A profile, with all that refers to it.
struct Opened {
  Opened(const std::string& path, const Selection& selection)
      : profile(open_profile(path)), analysis(analyze_named(path, selection)) {}

  // With two profiles about, an error must say which it means.
  Analysis analyze_named(const std::string& path, const Selection& selection) const {
    try {
      return analyze(profile, selection);
    } catch (const Error& error) {
      throw Error(path + ": " + error.what());
    }
  }

  SourceLines lines() {
    return [this](Index file) { return sources.lines(file); };
  }

  const Profile profile;
  const Analysis analysis;
  Sources sources{profile.code};
};

}  // namespace

int diff_verb(Words words) {
  CLI::App app("Shows how SM time changed between two profiles, by kernel, line and stall family.",
               "pcsample diff");
  app.footer(kExamples);
  Both<std::string> named;
  std::optional<double> limit_percent;
  std::vector<std::string> pair;
  std::optional<int> top;
  app.add_option("BASE", named[kBase], "The earlier profile. Default: pcsample.db.old")
      ->type_name("");
  app.add_option("NEW", named[kNew], "The later one. Default: pcsample.db")->type_name("");
  app.add_option("--fail-above", limit_percent,
                 "Exit with 1 if the total or a kernel grew by more, and beyond noise")
      ->type_name("PCT");
  app.add_option("--pair", pair, "Compare only these two kernels, of one profile or two")
      ->expected(2)
      ->allow_extra_args(false)
      ->option_text("OLD NEW");
  app.add_option("--top", top, "Rows to show; 0 for all. Default: 10, or in JSON all")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  SelectionOptions part(app);
  OutputOptions output(app,
                       {{"text", Format::kText}, {"json", Format::kJson}, {"html", Format::kHtml}});
  if (!parse(app, words)) return 0;
  if (limit_percent && !(std::isfinite(*limit_percent) && *limit_percent >= 0)) {
    throw UsageError("--fail-above takes a percentage of 0 or more");
  }
  Selection selection = part.selection();
  const KernelChoice choice = choice_of(selection, pair);
  const Both<std::string> paths = paths_of(named[kBase], named[kNew], choice.pair.has_value());
  for (const std::string& path : paths) output.check(path);

  Opened base(paths[kBase], selection);
  std::optional<Opened> second;
  Opened& now = paths[kNew] == paths[kBase] ? base : second.emplace(paths[kNew], selection);
  const Diff diff = compare({&base.analysis, &now.analysis}, {base.lines(), now.lines()}, choice);

  const Format format = output.format();
  DiffReport report{diff, paths, {&base.sources, &now.sources}};
  if (limit_percent) report.gate = judge(diff, *limit_percent / 100);
  report.top = top.value_or(format == Format::kJson ? 0 : kShownRows);
  output.write([&](std::ostream& out, const Terminal& terminal) {
    if (format == Format::kJson) return write_diff_json(out, report);
    if (format == Format::kHtml) return write_diff_html(out, report);
    write_diff_text(out, report, terminal);
  });
  if (format != Format::kText || app.count("--output") > 0) {
    write_diff_verdict(std::cerr, report, terminal_of(STDERR_FILENO));
  }
  return !report.gate || report.gate->passed() ? 0 : 1;
}

}  // namespace pcsample
