// pcsample report: ranks what a profile holds.

#include <unistd.h>

#include <climits>
#include <iostream>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/output_path.h"
#include "cli/profile_options.h"

namespace pcsample {
namespace {

constexpr int kTextRows = 20;

constexpr const char* kExamples = R"(Examples:
  pcsample report --by line --top 5
  pcsample report run.db --by instruction --format csv
  pcsample report run.db -o run.html)";

}  // namespace

int report_verb(Words words) {
  CLI::App app("Ranks the kernels, lines, instructions or stalls of a profile.", "pcsample report");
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
                  {"stall", By::kStall}},
                 "What the rows are. Default: kernel");
  app.add_option("--top", top, "Rows to show; 0 for all. Default: 20 in text, otherwise all")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  SelectionOptions part(app);
  OutputOptions output(app, {{"text", Format::kText},
                             {"csv", Format::kCsv},
                             {"json", Format::kJson},
                             {"html", Format::kHtml}});
  if (!parse(app, words)) return 0;
  const Selection selection = part.selection();
  output.check(path);
  options.format = output.format();
  options.top = top.value_or(options.format == Format::kText ? kTextRows : 0);

  const Profile profile = open_profile(path);
  const Analysis analysis = analyze(profile, selection);
  if (options.format == Format::kCsv) write_losses(std::cerr, analysis, terminal_of(STDERR_FILENO));
  output.write([&](std::ostream& out, const Terminal& terminal) {
    options.terminal = terminal;
    write_report(out, analysis, options);
  });
  return 0;
}

}  // namespace pcsample
