// One warp updates all of a block's cells while the other three wait at the barrier. The fix gives
// each warp its part.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned kCells = 128;

__device__ inline float relaxed(float value, int steps) {
#pragma unroll 16
  for (int step = 0; step < steps; ++step) value = value * 0.9999F + 0.5F;
  return value;
}

__global__ void relax_slow(float* results, int rounds, int steps) {
  __shared__ float cells[kCells];
  float value = static_cast<float>(threadIdx.x);
  for (int round = 0; round < rounds; ++round) {
    cells[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < 32) {
      for (unsigned i = threadIdx.x; i < kCells; i += 32) cells[i] = relaxed(cells[i], steps);
    }
    __syncthreads();  // slow: barrier-imbalance
    value = cells[(threadIdx.x + 1) % kCells];
    __syncthreads();
  }
  results[blockIdx.x * kCells + threadIdx.x] = value;
}

__global__ void relax_fixed(float* results, int rounds, int steps) {
  __shared__ float cells[kCells];
  float value = static_cast<float>(threadIdx.x);
  for (int round = 0; round < rounds; ++round) {
    cells[threadIdx.x] = relaxed(value, steps);
    __syncthreads();
    value = cells[(threadIdx.x + 1) % kCells];
    __syncthreads();
  }
  results[blockIdx.x * kCells + threadIdx.x] = value;
}

Pair prepare_relax() {
  constexpr int kRounds = 10;
  constexpr int kSteps = 4000;
  const size_t blocks = sm_count();
  return {blocks * kCells,
          [=](float* out) { relax_slow<<<blocks, kCells>>>(out, kRounds, kSteps); },
          [=](float* out) { relax_fixed<<<blocks, kCells>>>(out, kRounds, kSteps); }};
}

}  // namespace kernels
