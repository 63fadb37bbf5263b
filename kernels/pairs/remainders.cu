// A 64-bit remainder by a run-time value is a call of some 70 instructions. The fix makes the
// modulus a constant, which the compiler turns into multiplications.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned long long kModulus = 1'000'000'007;

__global__ void remainders_slow(float* results, unsigned long long modulus, int steps) {
  unsigned long long value = threadIdx.x + 1;
  for (int step = 0; step < steps; ++step) {
    value = value * 48271 % modulus;  // slow: slow-division
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<float>(value);
}

__global__ void remainders_fixed(float* results, int steps) {
  unsigned long long value = threadIdx.x + 1;
  for (int step = 0; step < steps; ++step) {
    value = value * 48271 % kModulus;
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<float>(value);
}

Pair prepare_remainders() {
  constexpr size_t kThreads = 256;
  constexpr int kSteps = 5000;
  const int blocks = sm_count();
  return {blocks * kThreads,
          [=](float* out) { remainders_slow<<<blocks, kThreads>>>(out, kModulus, kSteps); },
          [=](float* out) { remainders_fixed<<<blocks, kThreads>>>(out, kSteps); }};
}

}  // namespace kernels
