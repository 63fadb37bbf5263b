// Neighbouring threads write to different rows of a matrix, so one store of a warp touches 32 cache
// lines. The fix gives them neighbouring columns.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

__global__ void fill_slow(float* matrix, unsigned size) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned column = blockIdx.y; column < size; column += gridDim.y) {
    matrix[row * size + column] = static_cast<float>(row + 2 * column);  // slow: uncoalesced-access
  }
}

__global__ void fill_fixed(float* matrix, unsigned size) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned row = blockIdx.y; row < size; row += gridDim.y) {
    matrix[row * size + column] = static_cast<float>(row + 2 * column);
  }
}

Pair prepare_fill() {
  constexpr size_t kSize = 4096;
  constexpr unsigned kThreads = 256;
  const dim3 blocks(kSize / kThreads, 32);
  return {kSize * kSize, [=](float* out) { fill_slow<<<blocks, kThreads>>>(out, kSize); },
          [=](float* out) { fill_fixed<<<blocks, kThreads>>>(out, kSize); }};
}

}  // namespace kernels
