// The threads and the memory that sampling adds to the process.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>

namespace pcsample {

// CUPTI's decoding thread has no name of its own, so it takes that of the thread that starts it.
// While this lives, the calling thread has the helpers' name to pass on.
class HelperName {
 public:
  HelperName();
  HelperName(const HelperName&) = delete;
  HelperName& operator=(const HelperName&) = delete;
  ~HelperName();

 private:
  std::array<char, 16> original_{};
};

// The CPU time of the threads that were started under a HelperName.
class HelperCpu {
 public:
  // Since the last call. No HelperName may be alive.
  int64_t take_ns();

 private:
  void find_threads();

  uint64_t namings_seen_ = 0;
  std::map<pid_t, int64_t> taken_ns_;
};

int64_t resident_bytes();

}  // namespace pcsample
