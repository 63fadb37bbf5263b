// The profiled program, as a child that gets the launcher's files and signals.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <span>
#include <string>

#include "base/error.h"

namespace pcsample {

// The program could not be started.
class StartError : public Error {
 public:
  StartError(const std::string& program, int code);
  int exit_status() const { return exit_status_; }  // 126 or 127, as from a shell

 private:
  int exit_status_;
};

// Whether the program gets the launcher's stdin and stdout, or /dev/null for both.
enum class Streams : uint8_t { kInherited, kSilenced };

struct Ending {
  int status = 0;  // 128 + N for signal N
  int64_t wall_ns = 0;
};

// Construct it before starting any thread: it blocks signals, which threads then inherit.
class Program {
 public:
  // `variables` are added to the environment.
  Program(std::span<const std::string> command, const std::map<std::string, std::string>& variables,
          Streams streams);

  // Passes signals on until the program ends.
  Ending wait();

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  pid_t pid_ = 0;
  sigset_t awaited_{};
};

}  // namespace pcsample
