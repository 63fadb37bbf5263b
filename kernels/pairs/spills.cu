// A thread keeps 48 values alive but may use only 32 registers, so the rest live in memory. The fix
// lifts the limit.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

constexpr int kLiveValues = 48;

__device__ inline void mix_values(float* results, float scale, int steps) {
  float values[kLiveValues];
#pragma unroll
  for (int i = 0; i < kLiveValues; ++i) values[i] = static_cast<float>(threadIdx.x + i);
    // The compiler charges spills to a loop's head as well as to its body, so they share a line.
    // clang-format off
#pragma unroll 1
  while (steps-- > 0) for (float& x : values) x = x * scale + 0.5F;  // slow: register-spills
  // clang-format on
  float sum = 0;
#pragma unroll
  for (const float value : values) sum += value;
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void __maxnreg__(32) spills_slow(float* results, float scale, int steps) {
  mix_values(results, scale, steps);
}

__global__ void spills_fixed(float* results, float scale, int steps) {
  mix_values(results, scale, steps);
}

Pair prepare_spills() {
  constexpr size_t kThreads = 512;
  constexpr int kSteps = 2000;
  const int blocks = sm_count();
  return {blocks * kThreads,
          [=](float* out) { spills_slow<<<blocks, kThreads>>>(out, 0.999F, kSteps); },
          [=](float* out) { spills_fixed<<<blocks, kThreads>>>(out, 0.999F, kSteps); }};
}

}  // namespace kernels
