// Each thread fills a row of its own, so one store of a warp touches 32 cache lines, and the queue
// to global memory is always full.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

constexpr size_t kColumns = 256;

__global__ void uncoalesced(float* matrix, float value) {
  volatile float* row = matrix + (blockIdx.x * blockDim.x + threadIdx.x) * kColumns;
#pragma unroll
  for (size_t column = 0; column < kColumns; ++column) {
    row[column] = value;  // hot: lg_throttle
  }
}

Launcher prepare_uncoalesced() {
  constexpr size_t kThreads = 512;
  const int blocks = 2 * sm_count();
  const auto matrix = device_array<float>(blocks * kThreads * kColumns);
  return [=] { uncoalesced<<<blocks, kThreads>>>(matrix.get(), 1.0F); };
}

}  // namespace kernels
