// One warp of each block does all the work, while fifteen wait for it at the barrier.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

__global__ void unbalanced_barrier(float* results, int rounds, int steps) {
  float value = results[blockIdx.x * blockDim.x + threadIdx.x];
  int votes = 0;
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x < 32) {
      for (int step = 0; step < steps; ++step) value = value * 0.99F + 0.5F;
    }
    // A wait is sampled at the instruction after the barrier. Here that fetches the count, which
    // keeps it on the barrier's line.
    votes += __syncthreads_count(value > 1.0F);  // hot: barrier
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = value + static_cast<float>(votes);
}

Launcher prepare_unbalanced_barrier() {
  constexpr size_t kThreads = 512;
  const int blocks = sm_count();
  const auto results = device_array<float>(blocks * kThreads);
  return [=] { unbalanced_barrier<<<blocks, kThreads>>>(results.get(), 100, 4000); };
}

}  // namespace kernels
