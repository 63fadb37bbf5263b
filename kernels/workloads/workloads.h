// Shapes of GPU work that break profilers. Each takes a count that sets its size, and prints
// figures, among them `loop_ms`: the time of its main loop, without set-up.
#pragma once

#include <chrono>

#include "kernels/support.h"

namespace kernels {

void two_phases(int launches_each);
void memory_bound(int launches);
void compute_bound(int launches);
void tiny_launches(int launches);
void synchronized_launches(int launches);
void eight_streams(int launches_each);
void four_threads(int rounds_each);
void allocations(int count);

void runtime_graph(int replays);
void driver_graph(int replays);
void per_thread_graph(int replays);
void held_capture(int replays);

void handshake(int rounds);
void long_launches(int launches);
void exit_with_kernel_running(int blocks);
void exit_with_thread_launching(int milliseconds);

void reloaded_modules(int launches_each);
void device_reset(int launches_each);

// Runs `loop` and all the GPU work that it queues, and prints how long that took.
template <typename Loop>
void time_loop(const Loop& loop) {
  synchronize();
  const auto begin = std::chrono::steady_clock::now();
  loop();
  synchronize();
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - begin;
  print_figure("loop_ms", took.count());
}

// Loads the kernel now. Loading it lazily, at its first launch, would wait for the GPU to be idle.
template <typename Kernel>
void preload(Kernel kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel));
}

__device__ inline void spin(long long cycles) {
  for (const long long begin = clock64(); clock64() - begin < cycles;) {
  }
}

}  // namespace kernels
