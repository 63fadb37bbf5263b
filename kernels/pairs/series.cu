// A thread works through eight series one after another, and each step needs the one before it. The
// fix swaps the loops, so that the eight steps in a row are independent.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned kSeries = 8;

__global__ void series_slow(float* results, float scale, int steps) {
  float sum = 0;
#pragma unroll 1
  for (unsigned i = 0; i < kSeries; ++i) {
    float value = static_cast<float>(threadIdx.x + i);
#pragma unroll 32
    for (int step = 0; step < steps; ++step) {
      value = value * scale + 0.5F;  // slow: dependent-chain
    }
    sum += value;
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void series_fixed(float* results, float scale, int steps) {
  float values[kSeries];
  for (unsigned i = 0; i < kSeries; ++i) values[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 16
  for (int step = 0; step < steps; ++step) {
    for (float& value : values) value = value * scale + 0.5F;
  }
  float sum = 0;
  for (const float value : values) sum += value;
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

Pair prepare_series() {
  constexpr size_t kThreads = 128;
  constexpr int kSteps = 32'000;
  const int blocks = sm_count();
  return {blocks * kThreads,
          [=](float* out) { series_slow<<<blocks, kThreads>>>(out, 0.9999F, kSteps); },
          [=](float* out) { series_fixed<<<blocks, kThreads>>>(out, 0.9999F, kSteps); }};
}

}  // namespace kernels
