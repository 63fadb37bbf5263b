// Counts the random points that fall in a circle, with an atomic on one word for each. The fix
// counts in a register, and makes one atomic a warp.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

__device__ inline bool throw_dart(unsigned& seed) {
  seed = seed * 1664525U + 1013904223U;
  const unsigned x = seed >> 17;
  const unsigned y = seed >> 2 & 0x7fff;
  return x * x + y * y < 1U << 30;
}

__global__ void darts_slow(float* hits, int darts) {
  unsigned seed = blockIdx.x * blockDim.x + threadIdx.x;
  for (int dart = 0; dart < darts; ++dart) {
    if (throw_dart(seed)) atomicAdd(hits, 1.0F);  // slow: atomics
  }
}

__global__ void darts_fixed(float* hits, int darts) {
  unsigned seed = blockIdx.x * blockDim.x + threadIdx.x;
  float own = 0;
  for (int dart = 0; dart < darts; ++dart) {
    if (throw_dart(seed)) own += 1.0F;
  }
  for (unsigned lanes = 16; lanes > 0; lanes /= 2) own += __shfl_down_sync(~0U, own, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(hits, own);
}

Pair prepare_darts() {
  // A float counts exactly up to 2^24, which is the number of darts.
  constexpr int kBlocks = 32;
  constexpr int kThreads = 32;
  constexpr int kDarts = 16'384;
  return {1, [](float* out) { darts_slow<<<kBlocks, kThreads>>>(out, kDarts); },
          [](float* out) { darts_fixed<<<kBlocks, kThreads>>>(out, kDarts); }};
}

}  // namespace kernels
