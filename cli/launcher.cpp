#include "cli/launcher.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <future>

#include "cli/console.h"
#include "cli/follower.h"
#include "cli/output_path.h"
#include "store/profile_reader.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;

constexpr std::chrono::milliseconds kFollowInterval(50);

// A tool that the user has set is left in place, since the program may rely on it.
std::map<std::string, std::string> variables_for(const Settings& settings, const fs::path& folder) {
  const std::string sampler = private_file("libpcsample_sampler.so");
  std::map<std::string, std::string> variables = {{"CUDA_INJECTION64_PATH", sampler},
                                                  {kPartsVariable, folder}};
  if (!settings.trace && settings.scope.labels.empty()) return variables;
  const auto offer = [&](const char* source, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (std::getenv(name) == nullptr) continue;
      return say(fmt::format("{} is set, so {} are not seen; unset it to use them", name, source));
    }
    variables[*names.begin()] = sampler;
  };
  offer("NVTX ranges", {"NVTX_INJECTION64_PATH"});
  offer("Kokkos labels", {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"});
  return variables;
}

Program start(std::span<const std::string> command, Settings& settings, Workspace& workspace,
              Streams streams) {
  try {
    const auto now = std::chrono::system_clock::now();
    settings.start_unix_ns = nanoseconds(now.time_since_epoch()).count();
    settings.run.command = shell_quoted(command);
    settings.run.started_at =
        fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(now)));
    settings.run.tool_version = PCSAMPLE_VERSION;
    write_settings(workspace.folder(), settings);
    return {command, variables_for(settings, workspace.folder()), streams};
  } catch (const std::exception&) {
    workspace.remove();
    throw;
  }
}

}  // namespace

fs::path private_file(const char* name) {
  fs::path path =
      fs::canonical("/proc/self/exe").parent_path().parent_path() / PCSAMPLE_PRIVATE_DIR / name;
  if (!fs::exists(path)) throw Error(path.string() + " is missing; install pcsample again");
  return path;
}

Ending record_program(std::span<const std::string> command, Settings settings, Workspace& workspace,
                      Streams streams) {
  Program program = start(command, settings, workspace, streams);

  // Whatever fails on this thread waits in the future until the program has had its run.
  std::promise<void> ended;
  std::optional<Follower> follower;
  std::future<void> following = std::async(std::launch::async, [&, over = ended.get_future()] {
    follower.emplace(workspace.folder(), workspace.draft());
    while (over.wait_for(kFollowInterval) == std::future_status::timeout) {
      follower->catch_up();
      follower->compact_parts();
      follower->disassemble_some();
    }
  });
  const Ending ending = program.wait();
  settings.run.wall_ns = ending.wall_ns;
  settings.run.exit_status = ending.status;
  ended.set_value();

  try {
    write_settings(workspace.folder(), settings);
    following.get();
    follower->finish(settings.run);
    follower.reset();
    workspace.publish(settings.rotate);
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}. The program's status was {}; `pcsample report {}` tries again",
                            error.what(), ending.status, shell_quoted(workspace.output())));
  }
  return ending;
}

Profile record_in_scratch(std::span<const std::string> command, const Settings& settings) {
  const TempDir scratch;
  Workspace workspace = Workspace::create(scratch.path() / "profile.db");
  record_program(command, settings, workspace, Streams::kSilenced);
  return read_profile(workspace.output());
}

bool finish_abandoned_run(const fs::path& output) {
  std::optional<Workspace> workspace = Workspace::adopt(output);
  if (!workspace) return false;
  if (workspace->resume_publishing()) return true;
  if (!has_settings(workspace->folder()) || list_parts(workspace->folder()).empty()) {
    workspace->remove();
    return false;
  }
  const Settings settings = read_settings(workspace->folder());
  {
    Follower follower(workspace->folder(), workspace->draft());
    follower.catch_up();
    if (follower.has_live_process()) return false;
    follower.finish(settings.run);
  }
  workspace->publish(settings.rotate);
  return true;
}

Profile read_unfinished_run(const fs::path& output) {
  const TempDir scratch;
  const fs::path folder = parts_path(output);
  const fs::path snapshot = scratch.path() / "profile";
  Follower(folder, snapshot).finish(read_settings(folder).run);
  return read_profile(snapshot);
}

}  // namespace pcsample
