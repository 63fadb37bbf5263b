// Every thread adds to one word and needs the answer, so all of them queue at one cache line.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

__global__ void atomics(float* total, float* seen, int steps) {
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    sum += atomicAdd(total, 1.0F);  // hot: long_scoreboard
  }
  seen[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

Launcher prepare_atomics() {
  constexpr size_t kThreads = 64;
  const int blocks = sm_count();
  const auto total = device_array<float>(1);
  const auto seen = device_array<float>(blocks * kThreads);
  return [=] { atomics<<<blocks, kThreads>>>(total.get(), seen.get(), 64); };
}

}  // namespace kernels
