// Each thread of a warp reads its own row of a tile. Rows of 32 words all start in one bank, so the
// threads take turns. The fix pads the rows to 33 words.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

template <int kRowWords>
__device__ inline void sum_tile_rows(float* results, unsigned steps) {
  __shared__ float tile[32][kRowWords];
  const unsigned row = threadIdx.x % 32;
  for (unsigned column = threadIdx.x / 32; column < 32; column += blockDim.x / 32) {
    tile[row][column] = static_cast<float>(row + column);
  }
  __syncthreads();
  float sum = 0;
  for (unsigned step = 0; step < steps; ++step) {
    sum += tile[row][(blockIdx.x + step) % 32];  // slow: bank-conflicts
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void tile_rows_slow(float* results, unsigned steps) {
  sum_tile_rows<32>(results, steps);
}

__global__ void tile_rows_fixed(float* results, unsigned steps) {
  sum_tile_rows<33>(results, steps);
}

Pair prepare_tile_rows() {
  constexpr size_t kThreads = 256;
  constexpr unsigned kSteps = 20'000;
  const int blocks = sm_count();
  return {blocks * kThreads, [=](float* out) { tile_rows_slow<<<blocks, kThreads>>>(out, kSteps); },
          [=](float* out) { tile_rows_fixed<<<blocks, kThreads>>>(out, kSteps); }};
}

}  // namespace kernels
