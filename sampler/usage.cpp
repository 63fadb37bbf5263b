#include "sampler/usage.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include "sampler/clock.h"

namespace pcsample {
namespace {

constexpr const char* kName = "pcsample-helper";

std::atomic<uint64_t> namings = 0;

// Linux's clock for a thread, as pthread_getcpuclockid() makes it for one that has a handle.
clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>(~static_cast<uint32_t>(thread) << 3U | 6U);
}

}  // namespace

HelperName::HelperName() {
  prctl(PR_GET_NAME, original_.data());
  prctl(PR_SET_NAME, kName);
}

HelperName::~HelperName() {
  prctl(PR_SET_NAME, original_.data());
  ++namings;
}

void HelperCpu::find_threads() {
  std::error_code no_proc;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    if (name == kName) taken_ns_.try_emplace(std::stoi(task.path().filename()));
  }
}

int64_t HelperCpu::take_ns() {
  if (std::exchange(namings_seen_, namings) != namings) find_threads();
  int64_t sum_ns = 0;
  for (auto entry = taken_ns_.begin(); entry != taken_ns_.end();) {
    timespec time{};
    if (clock_gettime(cpu_clock_of(entry->first), &time) != 0) {
      entry = taken_ns_.erase(entry);
      continue;
    }
    const int64_t used_ns = time.tv_sec * kSecond + time.tv_nsec;
    sum_ns += used_ns - std::exchange(entry++->second, used_ns);
  }
  return sum_ns;
}

int64_t resident_bytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace pcsample
