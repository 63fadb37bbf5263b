// Each step of a state machine waits for a load from its table. The fix keeps the table in shared
// memory, which answers sooner.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned kStates = 8192;

__global__ void build_table(unsigned* table) {
  const unsigned state = blockIdx.x * blockDim.x + threadIdx.x;
  table[state] = (state * 1664525U + 1013904223U) % kStates;
}

__global__ void table_walk_slow(const unsigned* table, float* results, int steps) {
  unsigned state = threadIdx.x;
  for (int step = 0; step < steps; ++step) {
    state = table[state];  // slow: load-latency
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<float>(state);
}

__global__ void table_walk_fixed(const unsigned* table, float* results, int steps) {
  __shared__ unsigned copy[kStates];
  for (unsigned i = threadIdx.x; i < kStates; i += blockDim.x) copy[i] = table[i];
  __syncthreads();
  unsigned state = threadIdx.x;
  for (int step = 0; step < steps; ++step) {
    state = copy[state];
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<float>(state);
}

Pair prepare_table_walk() {
  constexpr size_t kThreads = 128;
  constexpr int kSteps = 100'000;
  const int blocks = sm_count();
  const auto table = device_array<unsigned>(kStates);
  build_table<<<kStates / kThreads, kThreads>>>(table.get());
  return {blocks * kThreads,
          [=](float* out) { table_walk_slow<<<blocks, kThreads>>>(table.get(), out, kSteps); },
          [=](float* out) { table_walk_fixed<<<blocks, kThreads>>>(table.get(), out, kSteps); }};
}

}  // namespace kernels
