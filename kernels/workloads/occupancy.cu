// Kernels whose warps end at different times, which is what biases a coarse period.

#include "kernels/workloads/workloads.h"

namespace kernels {

// Three quarters of the warps leave at half time. The comments give a line's share of SM time.
__global__ void uneven_warps(long long cycles) {
  const long long half = clock64() + cycles / 2;
  // clang-format off
  if (threadIdx.x >= blockDim.x / 4) {
    while (clock64() < half) continue;
    return;
  }
  while (clock64() <= half) continue;  // 12.5%
  while (clock64() < half + cycles / 2) continue;  // 50.0%
  // clang-format on
}

// A scheduler favours its oldest warps, so they end first.
__global__ void fma_waves(float* values, float scale, int steps) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float even = values[thread];
  float odd = -even;
#pragma unroll 8
  for (int step = 0; step < steps; ++step) {
    even = even * scale + 0.5F;
    odd = odd * scale + 0.25F;
  }
  values[thread] = even + odd;
}

void changing_occupancy(int launches_each) {
  constexpr size_t kThreads = 256;
  const int sms = sm_count();
  const int blocks = 32 * sms;  // four waves, where an SM holds 64 warps
  const auto values = device_array<float>(blocks * kThreads);
  preload(uneven_warps);
  preload(fma_waves);
  time_loop([&] {
    const Mark begin;
    for (int i = 0; i < launches_each; ++i) uneven_warps<<<sms, 1024>>>(800'000);
    const Mark middle;
    for (int i = 0; i < launches_each; ++i) {
      fma_waves<<<blocks, kThreads>>>(values.get(), 0.99F, 15'000);
    }
    const Mark end;
    print_figure("fma_waves_ms", end.ms_since(middle));
    print_figure("uneven_warps_ms", middle.ms_since(begin));
  });
}

}  // namespace kernels
