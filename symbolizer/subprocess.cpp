#include "symbolizer/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/spawn.h"

namespace pcsample {
namespace {

constexpr int kPollIntervalMs = 100;
constexpr size_t kMaxQuotedBytes = 200;

// One of a child's outputs.
struct Stream {
  Stream() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("cannot create a pipe", errno);
    source = UniqueFd(ends[0]);
    sink = UniqueFd(ends[1]);
  }

  bool open() const { return source.get() >= 0; }

  void read_some() {
    std::array<char, 65536> block;
    const ssize_t count = read(source.get(), block.data(), block.size());
    if (count > 0) {
      text.append(block.data(), count);
    } else if (count == 0 || errno != EINTR) {
      source = UniqueFd();
    }
  }

  UniqueFd source;
  UniqueFd sink;
  std::string text;
};

// A running process, killed with its process group unless it was seen to end.
class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ == 0) return;
    kill(-pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  // Its wait status, once it has ended. Where SIGCHLD is ignored the status is lost, and reads 0.
  std::optional<int> try_wait() {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == 0) return std::nullopt;
    pid_ = 0;
    return status;
  }

 private:
  pid_t pid_;
};

std::string describe_failure(int status, std::string_view complaints) {
  std::string complaint(complaints.substr(0, std::min(complaints.find('\n'), kMaxQuotedBytes)));
  std::erase_if(complaint, [](char c) { return c < ' ' || c > '~'; });
  return (WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                            : fmt::format("was killed by signal {}", WTERMSIG(status))) +
         (complaint.empty() ? "" : ": " + complaint);
}

pid_t spawn_tool(const std::vector<std::string>& command, std::string_view input, int out,
                 int err) {
  const UniqueFd in(memfd_create("input", MFD_CLOEXEC));
  write_all(in.get(), input, "the input of " + command[0]);
  lseek(in.get(), 0, SEEK_SET);
  Spawn spawn;
  posix_spawn_file_actions_adddup2(spawn.files(), in.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(spawn.files(), out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(spawn.files(), err, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(spawn.attributes(), &none);
  posix_spawnattr_setflags(spawn.attributes(), POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int failure = spawn.start(pid, command);
  if (failure != 0) throw system_error("cannot run " + command[0], failure);
  return pid;
}

// A lower limit stays.
void limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  const rlimit lowered{most, most};
  setrlimit(resource, &lowered);
}

// The life of a forked copy, which must run none of the parent's destructors or exit handlers.
[[noreturn]] void work_and_exit(const std::function<std::string()>& work, size_t memory_bytes,
                                int out, int err) {
  try {
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    // Among them are other threads' pipes, and the lock of the run.
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_AS, std::stoull(read_file("/proc/self/statm")) * getpagesize() + memory_bytes);
    write_all(STDOUT_FILENO, work(), "the result");
    _exit(0);
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s", error.what());
    _exit(1);
  }
}

// `start_child` is given the descriptors of the two outputs, and returns the leader of a new
// process group.
std::string collect(const std::string& name, const ToolLimits& limits,
                    const std::function<pid_t(int, int)>& start_child) {
  const auto start = std::chrono::steady_clock::now();
  Stream out;
  Stream err;
  Child child(start_child(out.sink.get(), err.sink.get()));
  out.sink = UniqueFd();
  err.sink = UniqueFd();
  std::optional<int> status;
  while (!status) {
    if (std::chrono::steady_clock::now() - start > limits.time) {
      throw Error(fmt::format("{} did not finish in {:.3g} s", name, limits.time.count()));
    }
    if (out.text.size() + err.text.size() > limits.output_bytes) {
      throw Error(fmt::format("{} printed more than {} bytes", name, limits.output_bytes));
    }
    if (out.open() || err.open()) {
      std::array<pollfd, 2> ready = {{{out.source.get(), POLLIN}, {err.source.get(), POLLIN}}};
      poll(ready.data(), ready.size(), kPollIntervalMs);
      if (ready[0].revents != 0) out.read_some();
      if (ready[1].revents != 0) err.read_some();
    } else if (status = child.try_wait(); !status) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  if (*status != 0) throw Error(name + " " + describe_failure(*status, err.text));
  return std::move(out.text);
}

}  // namespace

std::string run_tool(const std::vector<std::string>& command, const ToolLimits& limits,
                     std::string_view input) {
  return collect(command[0], limits,
                 [&](int out, int err) { return spawn_tool(command, input, out, err); });
}

std::string run_forked(const std::string& name, const std::function<std::string()>& work,
                       const ToolLimits& limits, size_t memory_bytes) {
  return collect(name, limits, [&](int out, int err) {
    const pid_t pid = fork();
    if (pid == 0) work_and_exit(work, memory_bytes, out, err);
    if (pid < 0) {
      const int code = errno;
      throw system_error("cannot start " + name, code);
    }
    setpgid(pid, pid);
    return pid;
  });
}

}  // namespace pcsample
