#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "base/spawn.h"
#include "store/profile_reader.h"

namespace pcsample::test {
namespace {

namespace fs = std::filesystem;

// Only a hang takes this long.
constexpr std::chrono::seconds kHang(45);

template <typename Condition>
bool comes_true(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kHang;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace

std::string built(const std::string& relative_path) {
  return fs::canonical("/proc/self/exe").parent_path().parent_path().parent_path() / relative_path;
}

Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

double Outcome::figure(const std::string& name) const {
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name + " ")) return std::stod(line.substr(name.size()));
  }
  throw Error("no figure " + name + " in:\n" + out + err);
}

Sandbox::Sandbox() : work_(root_.path() / "work") { fs::create_directory(work_); }

std::vector<std::string> Sandbox::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(work_)) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

pid_t Sandbox::start(const Command& command, const std::string& input) const {
  write_file(root_.path() / "in", input);
  Spawn spawn;
  int fd = 0;
  for (const char* name : {"in", "out", "err"}) {
    if (fd > 0) fs::remove(root_.path() / name);  // an orphan may still be writing to the last one
    posix_spawn_file_actions_addopen(spawn.files(), fd++, (root_.path() / name).c_str(),
                                     O_RDWR | O_CREAT, 0600);
  }
  posix_spawn_file_actions_addchdir_np(spawn.files(), work_.c_str());

  // A test run in the background inherits SIGINT ignored.
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(spawn.attributes(), &all);
  posix_spawnattr_setflags(spawn.attributes(), POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure = spawn.start(child, command);
  if (failure != 0) throw system_error("cannot run " + command.front(), failure);
  return child;
}

Outcome Sandbox::wait(pid_t child) const {
  int status = 0;
  if (!comes_true([&] { return waitpid(child, &status, WNOHANG) == child; })) {
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    throw Error("the command hung, after printing:\n" + read_file(root_.path() / "err"));
  }
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          read_file(root_.path() / "out"), read_file(root_.path() / "err")};
}

void Sandbox::await_output(const std::string& text) const {
  const auto printed = [&] {
    return read_file(root_.path() / "out").find(text) != std::string::npos;
  };
  if (!comes_true(printed)) throw Error("the command never printed " + text);
}

Profile Sandbox::profile(const std::string& name) const { return read_profile(path(name)); }

double samples_of(const Profile& profile, const std::string& kernel) {
  double sum = 0;
  for (const Sample& sample : profile.samples) {
    if (profile.code.functions[sample.function].short_name == kernel) sum += sample.counts.weighted;
  }
  return sum;
}

double share_of(const Profile& profile, const std::string& kernel) {
  return samples_of(profile, kernel) / analyze(profile).total.counts.weighted;
}

std::vector<std::string> kernel_names(const Profile& profile) {
  std::vector<std::string> names;
  for (const Function& function : profile.code.functions) names.push_back(function.short_name);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<IncidentKind> incident_kinds(const Profile& profile) {
  std::vector<IncidentKind> kinds;
  for (const Incident& incident : profile.incidents) kinds.push_back(incident.kind);
  return kinds;
}

}  // namespace pcsample::test
