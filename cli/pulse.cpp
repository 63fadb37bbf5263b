#include "cli/pulse.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>

namespace pcsample {
namespace {

constexpr const char* kName = "pulse";
constexpr std::chrono::milliseconds kBeat(1000);
constexpr std::chrono::milliseconds kGlance(100);
constexpr std::chrono::milliseconds kSilence(5000);
// Far more than hosts' clocks differ by. Without it, merging killed ranks would wait for each.
constexpr std::chrono::minutes kLongAgo(10);

// The file is opened anew each time, which is when NFS looks for changes and passes them on.
void beat(const std::stop_token& stop, const std::filesystem::path& path) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  for (uint64_t count = 1;
       !stopped.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); }); ++count) {
    std::ofstream(path) << count;
  }
}

}  // namespace

std::jthread start_pulse(const std::filesystem::path& folder) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::jthread thread(beat, folder / kName);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

bool has_pulse(const std::filesystem::path& folder) {
  std::error_code absent;
  const auto latest =
      std::max(last_write_time(folder, absent), last_write_time(folder / kName, absent));
  if (latest < std::filesystem::file_time_type::clock::now() - kLongAgo) return false;
  const auto count = [&] {
    uint64_t value = 0;
    std::ifstream(folder / kName) >> value;
    return value;
  };
  const uint64_t first = count();
  for (auto waited = kGlance; waited <= kSilence; waited += kGlance) {
    std::this_thread::sleep_for(kGlance);
    if (count() != first) return true;
  }
  return false;
}

}  // namespace pcsample
