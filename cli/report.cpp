// pcsample report: ranks what a profile holds.

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <iostream>

#include "analysis/trace_notices.h"
#include "base/files.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/output_path.h"
#include "cli/profile_options.h"

namespace pcsample {
namespace {

constexpr int kTextRows = 20;

constexpr const char* kExamples = R"(Examples:
  pcsample report --by line --top 5
  pcsample report --by line --caused --stall long_scoreboard
  pcsample report run.db --by instruction --format csv
  pcsample report --by launch --kernels stencil
  pcsample report run.db -o run.html
  pcsample report run.db --from 2 -o run.pprof)";

// The names that those formats' own tools give their files count too.
Format format_for(const CLI::App& app, const OutputOptions& output) {
  if (app.count("--format") > 0) return output.format();
  const std::string name = std::filesystem::path(app["--output"]->as<std::string>()).filename();
  if (name.ends_with(".pb.gz")) return Format::kPprof;
  if (name.ends_with(".trace.json")) return Format::kChromeTrace;
  const bool callgrind = name.starts_with("callgrind.out") && output.format() == Format::kText;
  return callgrind ? Format::kCallgrind : output.format();
}

// An empty path is the standard output.
bool is_terminal(const std::string& path) {
  if (path.empty()) return isatty(STDOUT_FILENO) != 0;
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored) &&
         isatty(open_file(path, O_WRONLY | O_NOCTTY).get()) != 0;
}

// The other formats have no place for them, or one that their readers seldom show.
bool shows_losses(Format format) {
  return format == Format::kText || format == Format::kJson || format == Format::kHtml;
}

}  // namespace

int report_verb(Words words) {
  CLI::App app("Ranks the kernels, lines, stalls or launches of a profile.", "pcsample report");
  app.footer(kExamples);
  std::string path = kDefaultProfile;
  ReportOptions options;
  std::optional<int> top;
  app.add_option("FILE", path, "The profile")->type_name("")->capture_default_str();
  add_choice<By>(app, "--by", options.by,
                 {{"kernel", By::kKernel},
                  {"function", By::kFunction},
                  {"line", By::kLine},
                  {"instruction", By::kInstruction},
                  {"stall", By::kStall},
                  {"rank", By::kRank},
                  {"duration", By::kDuration},
                  {"launch", By::kLaunch},
                  {"stream", By::kStream},
                  {"range", By::kRange},
                  {"device", By::kDevice}},
                 "What the rows are; duration, launch, stream, range and device need a trace. "
                 "Default: kernel");
  app.add_option("--top", top, "Rows to show; 0 for all. Default: 20 in text, otherwise all")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  app.add_flag("--caused", options.charging.caused,
               "Charge stalls to what caused them, not to what waited");
  app.add_flag("--inclusive", options.charging.inclusive,
               "Count inlined code at its call sites too");
  SelectionOptions part(app);
  SourceOptions sources(app);
  OutputOptions output(app, {{"text", Format::kText},
                             {"csv", Format::kCsv},
                             {"json", Format::kJson},
                             {"html", Format::kHtml},
                             {"pprof", Format::kPprof},
                             {"folded", Format::kFolded},
                             {"callgrind", Format::kCallgrind},
                             {"chrome-trace", Format::kChromeTrace}});
  if (!parse(app, words)) return 0;
  const Selection selection = part.selection();
  output.check(path);
  options.format = format_for(app, output);
  if (options.format == Format::kPprof && is_terminal(app["--output"]->as<std::string>())) {
    throw UsageError("pprof is binary, so it is not written to a terminal; add -o FILE.pprof");
  }
  options.top = top.value_or(options.format == Format::kText ? kTextRows : 0);

  // Left for the exit to free, since freeing millions of rows takes a sixth of the time.
  static Profile& profile = *new Profile(open_profile(path));
  sources.apply(profile);
  const bool lists = options.by == By::kLaunch || options.format == Format::kChromeTrace;
  if (profile.traces.empty() && (lists || options.by >= By::kDuration)) {
    throw Error(path + " has no trace; record it with --trace");
  }
  if (app.count("--by") == 0 && options.format == Format::kText && profile.samples.empty()) {
    options.by = By::kDuration;
  }
  static const Analysis& analysis = *new Analysis(analyze(profile, selection));
  if (!shows_losses(options.format)) {
    write_losses(std::cerr, analysis, terminal_of(STDERR_FILENO));
    if ((lists || selection.timed()) && analysis.trace.unlisted > 0)
      say(describe_unlisted(analysis.trace));
  }
  if (options.by == By::kRange && analysis.trace.labels.empty()) {
    say("no traced kernel was launched under an NVTX range or a Kokkos label");
  }
  output.write([&](std::ostream& out, const Terminal& terminal) {
    options.terminal = terminal;
    write_report(out, analysis, options);
  });
  return 0;
}

}  // namespace pcsample
