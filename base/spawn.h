// Starts a child process.
#pragma once

#include <spawn.h>
#include <unistd.h>

#include <span>
#include <string>

namespace pcsample {

// Owns the settings of posix_spawn, which the caller fills in with its own functions.
class Spawn {
 public:
  Spawn();
  Spawn(const Spawn&) = delete;
  Spawn& operator=(const Spawn&) = delete;
  ~Spawn();

  posix_spawn_file_actions_t* files() { return &files_; }
  posix_spawnattr_t* attributes() { return &attributes_; }

  // Returns 0 or an errno value. A first word with no slash is looked up on PATH.
  int start(pid_t& pid, std::span<const std::string> command, char* const* environment = environ);
  int start(pid_t& pid, std::span<const std::string> command,
            std::span<const std::string> environment);

 private:
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace pcsample
