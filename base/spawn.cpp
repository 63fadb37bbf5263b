#include "base/spawn.h"

#include <vector>

namespace pcsample {
namespace {

std::vector<char*> pointers_to(std::span<const std::string> words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Spawn::Spawn() {
  posix_spawn_file_actions_init(&files_);
  posix_spawnattr_init(&attributes_);
}

Spawn::~Spawn() {
  posix_spawnattr_destroy(&attributes_);
  posix_spawn_file_actions_destroy(&files_);
}

int Spawn::start(pid_t& pid, std::span<const std::string> command, char* const* environment) {
  return posix_spawnp(&pid, command.front().c_str(), &files_, &attributes_,
                      pointers_to(command).data(), environment);
}

int Spawn::start(pid_t& pid, std::span<const std::string> command,
                 std::span<const std::string> environment) {
  return start(pid, command, pointers_to(environment).data());
}

}  // namespace pcsample
