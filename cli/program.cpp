#include "cli/program.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/spawn.h"

namespace pcsample {
namespace {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

// The launcher's own from the start, however many programs it runs.
const sigset_t& inherited_mask() {
  static const sigset_t mask = [] {
    sigset_t current;
    pthread_sigmask(SIG_BLOCK, nullptr, &current);
    return current;
  }();
  return mask;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    if (!variables.contains(setting.substr(0, setting.find('=')))) environment.push_back(setting);
  }
  for (const auto& [name, value] : variables) environment.push_back((name + "=").append(value));
  return environment;
}

}  // namespace

StartError::StartError(const std::string& program, int code)
    : Error(system_error("cannot run " + program, code)),
      exit_status_(code == ENOENT ? 127 : 126) {}

Program::Program(std::span<const std::string> command,
                 const std::map<std::string, std::string>& variables, Streams streams)
    : awaited_(signal_set({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})) {
  Spawn spawn;
  posix_spawnattr_setsigmask(spawn.attributes(), &inherited_mask());
  posix_spawnattr_setflags(spawn.attributes(), POSIX_SPAWN_SETSIGMASK);

  if (streams == Streams::kSilenced) {
    posix_spawn_file_actions_addopen(spawn.files(), STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(spawn.files(), STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  }

  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, the status would be thrown away
  pthread_sigmask(SIG_BLOCK, &awaited_, nullptr);
  // A closed pipe or a file size limit is to fail a write, and not replace the program's status.
  const sigset_t write_failures = signal_set({SIGPIPE, SIGXFSZ});
  pthread_sigmask(SIG_BLOCK, &write_failures, nullptr);

  const int failure = spawn.start(pid_, command, environment_with(variables));
  if (failure != 0) throw StartError(command.front(), failure);
}

Ending Program::wait() {
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited_, &info);
    // The terminal's keys signal the whole group, so the program has those already.
    const bool typed = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal > 0 && signal != SIGCHLD && !typed && info.si_pid != pid_) kill(pid_, signal);
  }
  const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - started_;

  // From here a fresh Ctrl-C stops the launcher. A scheduler's signals still let it finish.
  const sigset_t keys = signal_set({SIGINT, SIGQUIT});
  for (const timespec at_once{}; sigtimedwait(&keys, nullptr, &at_once) > 0;) {
  }
  pthread_sigmask(SIG_UNBLOCK, &keys, nullptr);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), wall.count()};
}

}  // namespace pcsample
