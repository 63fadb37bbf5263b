// Programs that hang a profiler which waits for the GPU, or overflow one which does not.

#include <unistd.h>

#include <thread>

#include "kernels/workloads/workloads.h"

namespace kernels {

__global__ void await_flag(const volatile int* flag, int value) {
  while (*flag < value) {
  }
}

__global__ void set_flag(volatile int* flag, int value) {
  spin(200'000);
  *flag = value;
}

__global__ void marathon(long long cycles) { spin(cycles); }

__global__ void stray_store(int* place) { *place = 1; }

// Ends as a program would that reports the fault itself.
void faulting_kernel(int launches) {
  const int blocks = sm_count();
  time_launches(launches, [blocks] { marathon<<<blocks, 64>>>(20'000'000); });
  stray_store<<<1, 1>>>(nullptr);
  print_figure("fault", cudaDeviceSynchronize());
}

void handshake(int rounds) {
  const auto flag = device_array<int>(1);
  const auto waiting = new_stream();
  const auto setting = new_stream();
  preload(await_flag);
  preload(set_flag);
  time_loop([&] {
    for (int round = 1; round <= rounds; ++round) {
      await_flag<<<1, 32, 0, waiting.get()>>>(flag.get(), round);
      set_flag<<<1, 32, 0, setting.get()>>>(flag.get(), round);
      synchronize();
    }
  });
}

// Each launch fills the GPU for two seconds at 2 GHz.
void long_launches(int launches) {
  time_loop([&] {
    for (int i = 0; i < launches; ++i) marathon<<<sm_count(), 64>>>(4'000'000'000);
  });
}

// These two free nothing, because that would wait for the GPU.

void exit_with_kernel_running(int blocks) {
  const auto flag = device_array<int>(1);
  await_flag<<<blocks, 32>>>(flag.get(), 1);
  check(cudaGetLastError());
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  std::exit(0);
}

void exit_with_thread_launching(int milliseconds) {
  const int blocks = sm_count();
  preload(marathon);
  std::thread([blocks] {
    // The runtime refuses calls once it has begun to shut down.
    while (cudaGetLastError() == cudaSuccess) marathon<<<blocks, 64>>>(4000);
    pause();
  }).detach();
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  std::exit(0);
}

}  // namespace kernels
