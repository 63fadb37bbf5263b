// 0.9 is a double, so each step converts the value, computes in double precision, and converts it
// back. The fix is the suffix F.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

__global__ void decay_slow(float* results, int steps) {
  float value = static_cast<float>(threadIdx.x);
  for (int step = 0; step < steps; ++step) {
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): it is the planted problem
    value = value * 0.9 + 0.3;  // slow: accidental-fp64
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void decay_fixed(float* results, int steps) {
  float value = static_cast<float>(threadIdx.x);
  for (int step = 0; step < steps; ++step) {
    value = value * 0.9F + 0.3F;
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

Pair prepare_decay() {
  constexpr size_t kThreads = 512;
  constexpr int kSteps = 10'000;
  const int blocks = sm_count();
  return {blocks * kThreads, [=](float* out) { decay_slow<<<blocks, kThreads>>>(out, kSteps); },
          [=](float* out) { decay_fixed<<<blocks, kThreads>>>(out, kSteps); }, 1e-5F};
}

}  // namespace kernels
