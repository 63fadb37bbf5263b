// pcsample merge: makes one profile of a job's ranks, or of repeated runs.

#include <fmt/format.h>

#include <future>

#include "cli/console.h"
#include "cli/launcher.h"
#include "cli/options.h"
#include "cli/output_path.h"
#include "cli/profile_options.h"
#include "store/merger.h"
#include "store/profile_reader.h"
#include "symbolizer/naming.h"

namespace pcsample {
namespace {

constexpr const char* kExamples = R"(Examples:
  pcsample merge -o job.db pcsample.*.db
  pcsample merge -f -o all.db run.1.db run.2.db)";

// Each profile is read while the one before it is written.
void merge(const std::vector<std::string>& paths, const std::filesystem::path& output) {
  Merger merger(output);
  std::string command;
  bool alike = true;
  std::future<Profile> next = std::async(std::launch::async, open_profile, paths.front());
  for (size_t i = 0; i < paths.size(); ++i) {
    const Profile profile = next.get();
    if (i + 1 < paths.size()) next = std::async(std::launch::async, open_profile, paths[i + 1]);
    merger.add(profile, paths[i]);
    check_profile_size(output, "the merge up to " + paths[i]);
    if (i == 0) command = profile.run.command;
    if (profile.run.command != command && std::exchange(alike, false)) {
      say(fmt::format("{} ran another command than {}, which reports will show", paths[i],
                      paths.front()));
    }
  }
  assign_short_names(merger.code(), merger.traces());
  merger.finish();
  check_profile_size(output, "the merge");
}

}  // namespace

int merge_verb(Words words) {
  CLI::App app("Makes one profile of a job's ranks, or of repeated runs.", "pcsample merge");
  app.footer(kExamples);
  std::vector<std::string> paths;
  std::string output;
  bool force = false;
  app.add_option("FILE", paths, "The profiles")->type_name("")->required();
  app.add_option("-o,--output", output, "The merged profile")->type_name("FILE")->required();
  app.add_flag("-f,--force", force, "Replace that file if it exists");
  if (!parse(app, words)) return 0;
  for (const std::string& path : paths) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, output, absent)) {
      throw UsageError(output + " is also an input");
    }
  }
  if (finish_abandoned_run(output)) say("finished " + output + " from a killed run");
  check_replaceable(output, force);

  Workspace workspace = Workspace::create(output);
  try {
    merge(paths, workspace.draft());
  } catch (const std::exception&) {
    workspace.remove();
    throw;
  }
  workspace.publish(false);
  say(fmt::format("wrote {0}; next: pcsample report {0} --by rank", shell_quoted(output)));
  return 0;
}

}  // namespace pcsample
