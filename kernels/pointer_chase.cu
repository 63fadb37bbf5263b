// Each load's address comes from the load before it, so warps wait out the memory's whole latency.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned kLinks = 1U << 26;

// A full-period generator: one cycle through all the links, in an order that no cache predicts.
__global__ void link_at_random(unsigned* next) {
  for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < kLinks;
       at += gridDim.x * blockDim.x) {
    next[at] = (at * 1664525U + 1013904223U) % kLinks;
  }
}

__global__ void pointer_chase(const unsigned* next, unsigned* positions, int steps) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = (positions[thread] + thread * 4099U) % kLinks;
  for (int step = 0; step < steps; ++step) {
    at = next[at];  // hot: long_scoreboard
  }
  positions[thread] = at;
}

Launcher prepare_pointer_chase() {
  constexpr size_t kThreads = 64;
  const int blocks = sm_count();
  const auto next = device_array<unsigned>(kLinks);
  const auto positions = device_array<unsigned>(blocks * kThreads);
  link_at_random<<<8 * blocks, 256>>>(next.get());
  return [=] { pointer_chase<<<blocks, kThreads>>>(next.get(), positions.get(), 2000); };
}

}  // namespace kernels
