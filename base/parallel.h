// Spreads independent pieces of work over the machine's cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace pcsample {

// Calls `work` once with each number below `count`, and passes on what it throws.
void in_parallel(size_t count, size_t most_threads, const auto& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  const size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min({count, cores, most_threads}));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, drain);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace pcsample
