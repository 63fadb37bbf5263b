// Spreads independent pieces of work over the cores.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace pcsample {

// A batch system gives each rank only some of the machine's.
inline size_t usable_cores() {
  cpu_set_t cores;
  // It fails only on a machine with more than the set can hold.
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

// Calls `work` once with each number below `count`, and passes on what it throws.
void in_parallel(size_t count, size_t most_threads, const auto& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> workers(std::min({count, usable_cores(), most_threads}));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, drain);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace pcsample
