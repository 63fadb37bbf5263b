// Shapes of GPU work that break profilers. Each takes a count that sets its size, and prints
// figures, among them `loop_ms`: the time of its main loop, without set-up.
#pragma once

#include <chrono>
#include <ctime>
#include <fstream>
#include <string>

#include "kernels/support.h"

namespace kernels {

void two_phases(int launches_each);
void memory_bound(int launches);
void compute_bound(int launches);
void tiny_launches(int launches);
void synchronized_launches(int launches);
void mixed_grids(int large_launches);
void profiled_region(int launches_each);
void eight_streams(int launches_each);
void four_threads(int rounds_each);
void allocations(int count);
void matrix_products(int count);

void changing_occupancy(int launches_each);

void separate_callee(int launches_each);
void callees_around_reloads(int launches_each);

void hydro(int steps);
void hydro_soak(int seconds);

void runtime_graph(int replays);
void driver_graph(int replays);
void per_thread_graph(int replays);
void held_capture(int replays);

void labelled(int launches_each);
void eight_threads(int launches_each);
void large_graph(int replays);

void handshake(int rounds);
void long_launches(int launches);
void exit_with_kernel_running(int blocks);
void exit_with_thread_launching(int milliseconds);

void reloaded_modules(int launches_each);
void asking_thread(int kernels);
void device_reset(int launches_each);
void second_context(int launches_each);
void faulting_kernel(int launches);

inline double ms_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

inline double peak_resident_mb() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib * 1024 / 1e6;
}

// Runs `loop` and all the GPU work that it queues. Prints how long that took, and how much CPU
// time the process's other threads used meanwhile.
template <typename Loop>
void time_loop(const Loop& loop) {
  const auto others_ms = [] {
    return ms_of(CLOCK_PROCESS_CPUTIME_ID) - ms_of(CLOCK_THREAD_CPUTIME_ID);
  };
  synchronize();
  const double others_before_ms = others_ms();
  const double begin_ms = ms_of(CLOCK_MONOTONIC);
  loop();
  synchronize();
  print_figure("loop_ms", ms_of(CLOCK_MONOTONIC) - begin_ms);
  print_figure("other_threads_cpu_ms", others_ms() - others_before_ms);
}

// The first call loads the kernels, which is set-up.
template <typename Launch>
void time_launches(int count, const Launch& launch) {
  launch();
  time_loop([&] {
    for (int i = 0; i < count; ++i) launch();
  });
}

template <typename Launch>
std::shared_ptr<CUgraphExec_st> capture_graph(cudaStream_t stream, const Launch& launch) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphDestroy(graph));
  return {executable, cudaGraphExecDestroy};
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
