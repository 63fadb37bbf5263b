// All 32 lanes read different words of one shared-memory bank, so each load is replayed 32 times.

#include "kernels/known_answers.h"
#include "kernels/support.h"

namespace kernels {

constexpr unsigned kBanks = 32;
constexpr unsigned kWords = kBanks * kBanks;

__global__ void bank_conflicts(unsigned* results, int steps) {
  __shared__ unsigned below[kWords];
  for (unsigned word = threadIdx.x; word < kWords; word += blockDim.x) {
    below[word] = (word + kBanks) % kWords;
  }
  __syncthreads();
  unsigned word = threadIdx.x % kBanks * kBanks;
  for (int step = 0; step < steps; ++step) {
    word = below[word];  // hot: short_scoreboard
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = word;
}

Launcher prepare_bank_conflicts() {
  constexpr size_t kThreads = 128;
  const int blocks = sm_count();
  const auto results = device_array<unsigned>(blocks * kThreads);
  return [=] { bank_conflicts<<<blocks, kThreads>>>(results.get(), 15'000); };
}

}  // namespace kernels
