// pcsample [record]: profiles a program.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "cli/console.h"
#include "cli/host_checks.h"
#include "cli/launcher.h"
#include "cli/options.h"
#include "cli/output_path.h"
#include "store/profile_reader.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDescription = R"(Runs a CUDA program once and shows where its GPU time goes.

  pcsample [record] [OPTIONS] [--] PROGRAM [ARGS...]
  pcsample report [FILE]      rank a profile's kernels, lines, instructions or stalls
  pcsample annotate [FILE]    show source and SASS with their samples
  pcsample diff [BASE NEW]    show what changed between two profiles
  pcsample merge FILE...      make one profile of a job's ranks
  pcsample overhead PROGRAM   time it with and without sampling
  pcsample symbolize CUBIN    list a cubin's SASS with its source lines
  pcsample doctor             check that sampling will work here
)";

constexpr const char* kExamples = R"(Examples:
  pcsample ./app
  pcsample --kernels 'stencil*' --period 10 ./app input.dat
  pcsample -o 'train.%i.db' python train.py
  mpirun -n 4 pcsample --ranks 0,1 --delay 30 ./app)";

void present(const Workspace& workspace, bool named, bool html) {
  const fs::path& output = workspace.output();
  const Profile profile = read_profile(output);
  const Analysis analysis = analyze(profile);
  Outputs outputs{.profile = shell_quoted(output)};
  if (html) {
    std::ostringstream page;
    write_report(page, analysis, {.format = Format::kHtml});
    workspace.place(html_path(output), page.view());
    outputs.html = shell_quoted(html_path(output));
  }
  // In one piece, so that the words of several ranks do not mix. Only the first gives a summary.
  std::ostringstream summary;
  const std::optional<Rank> rank = own_rank();
  if (rank && rank->number > 0) {
    write_losses(summary, analysis, terminal_of(STDERR_FILENO));
  } else {
    if (rank && !named) {
      outputs.merge =
          fmt::format("pcsample merge -o job.db pcsample.{{0..{}}}.db", rank->job_size - 1);
    }
    write_summary(summary, analysis, outputs, terminal_of(STDERR_FILENO));
  }
  std::cerr << summary.view();
  if (!profile.processes.empty() &&
      std::ranges::count(profile.incidents, IncidentKind::kCannotSample, &Incident::kind) > 0) {
    for (const Finding& finding : check_host()) {
      if (finding.state != Finding::State::kSound) say(finding.topic + ": " + finding.text);
    }
  }
}

}  // namespace

int record_verb(Words words) {
  CLI::App app(kDescription, "pcsample");
  app.footer(kExamples);
  app.set_version_flag("--version", "pcsample " PCSAMPLE_VERSION);
  SamplingOptions sampling(app);
  std::string pattern;
  bool force = false;
  bool no_html = false;
  const CLI::Option* named =
      app.add_option("-o,--output", pattern,
                     "The profile; %p %h %q{VAR} %i %% expand. Default: pcsample.db")
          ->type_name("FILE");
  app.add_flag("-f,--force", force, "Replace that file and its HTML if they exist");
  app.add_flag("--no-html", no_html, "Write no HTML report");
  SourceOptions sources(app);
  bool no_source = false;
  app.add_flag("--no-source", no_source, "Keep source text out of the profile and the HTML")
      ->excludes("--source-root", "--source-map");
  const std::optional<Words> command = sampling.parse_up_to_command(words);
  if (!command) return 0;

  Settings settings = sampling.settings();
  settings.rotate = named->empty();
  settings.withhold_sources = no_source;
  settings.source_folders = sources.folders();
  const fs::path output = settings.rotate ? default_profile_path() : expand_profile_path(pattern);
  if (finish_abandoned_run(output)) say("finished " + output.string() + " from a killed run");
  check_replaceable(output, force || settings.rotate);
  if (!no_html) check_replaceable(html_path(output), force || settings.rotate);

  Workspace workspace = Workspace::create(output);
  const int status = record_program(*command, settings, workspace, Streams::kInherited).status;
  present(workspace, !settings.rotate, !no_html);
  return status;
}

}  // namespace pcsample
