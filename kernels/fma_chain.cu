// Each multiply-add needs the one before it, and no other warp is there to fill the pipeline.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

__global__ void fma_chain(float* values, float scale, int steps) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[thread];
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    value = value * scale + 0.5F;  // hot: wait
  }
  values[thread] = value;
}

Launcher prepare_fma_chain() {
  constexpr size_t kThreads = 128;
  const int blocks = sm_count();
  const auto values = device_array<float>(blocks * kThreads);
  return [=] { fma_chain<<<blocks, kThreads>>>(values.get(), 0.99F, 440'000); };
}

}  // namespace kernels
