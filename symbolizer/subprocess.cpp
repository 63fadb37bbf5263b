#include "symbolizer/subprocess.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/spawn.h"

namespace pcsample {
namespace {

constexpr int kPollIntervalMs = 100;
constexpr size_t kMaxQuotedBytes = 200;

// One of the tool's outputs.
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

// A running tool, killed with its process group unless it was seen to end.
class Child {
 public:
  Child(const std::vector<std::string>& command, UniqueFd out, UniqueFd err) {
    Spawn spawn;
    posix_spawn_file_actions_adddup2(spawn.files(), out.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(spawn.files(), err.get(), STDERR_FILENO);
    posix_spawn_file_actions_addopen(spawn.files(), STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(spawn.attributes(), &none);
    posix_spawnattr_setflags(spawn.attributes(), POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const int failure = spawn.start(pid_, command);
    if (failure != 0) throw system_error("cannot run " + command[0], failure);
  }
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
  pid_t pid_ = 0;
};

std::string describe_failure(int status, std::string_view complaints) {
  std::string complaint(complaints.substr(0, std::min(complaints.find('\n'), kMaxQuotedBytes)));
  std::erase_if(complaint, [](char c) { return c < ' ' || c > '~'; });
  return (WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                            : fmt::format("was killed by signal {}", WTERMSIG(status))) +
         (complaint.empty() ? "" : ": " + complaint);
}

}  // namespace

std::string run_tool(const std::vector<std::string>& command, const ToolLimits& limits) {
  const auto start = std::chrono::steady_clock::now();
  Stream out;
  Stream err;
  Child child(command, std::move(out.sink), std::move(err.sink));
  std::optional<int> status;
  while (!status) {
    if (std::chrono::steady_clock::now() - start > limits.time) {
      throw Error(fmt::format("{} did not finish in {:.3g} s", command[0], limits.time.count()));
    }
    if (out.text.size() + err.text.size() > limits.output_bytes) {
      throw Error(fmt::format("{} printed more than {} bytes", command[0], limits.output_bytes));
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
  if (*status != 0) throw Error(command[0] + " " + describe_failure(*status, err.text));
  return std::move(out.text);
}

}  // namespace pcsample
