// Loops of launches, from long ones that fill the GPU to ones that only the host's speed limits.

#include <cuda_profiler_api.h>

#include <thread>
#include <vector>

#include "kernels/known_answers.h"
#include "kernels/workloads/workloads.h"

namespace kernels {

__global__ void triad(float4* a, const float4* b, const float4* c, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += size_t{gridDim.x} * blockDim.x) {
    const float4 x = b[i];
    const float4 y = c[i];
    a[i] = {x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
  }
}

__global__ void tick(long long cycles) { spin(cycles); }

struct Crowd {
  unsigned present;
  unsigned long long company;  // summed over launches: how many were running as each began
};

__global__ void join_crowd(Crowd* crowd, long long cycles) {
  const bool speaks = blockIdx.x == 0 && threadIdx.x == 0;
  if (speaks) atomicAdd(&crowd->company, atomicAdd(&crowd->present, 1U) + 1ULL);
  spin(cycles);
  if (speaks) atomicSub(&crowd->present, 1U);
}

namespace {

Launcher prepare_triad() {
  constexpr size_t kCount = 56'000'000;
  const int blocks = 32 * sm_count();
  const auto a = device_array<float4>(kCount);
  const auto b = device_array<float4>(kCount);
  const auto c = device_array<float4>(kCount);
  preload(triad);
  return [=] { triad<<<blocks, 256>>>(a.get(), b.get(), c.get(), kCount); };
}

void repeat(int launches, const Launcher& launch) {
  for (int i = 0; i < launches; ++i) launch();
}

}  // namespace

void two_phases(int launches_each) {
  const Launcher memory = prepare_triad();
  const Launcher compute = prepare_fma_chain();
  time_loop([&] {
    const Mark begin;
    repeat(launches_each, memory);
    const Mark middle;
    repeat(launches_each, compute);
    const Mark end;
    print_figure("fma_chain_ms", end.ms_since(middle));
    print_figure("triad_ms", middle.ms_since(begin));
  });
}

void memory_bound(int launches) { time_launches(launches, prepare_triad()); }

void compute_bound(int launches) { time_launches(launches, prepare_fma_chain()); }

void tiny_launches(int launches) {
  time_launches(launches, [] { tick<<<16, 64>>>(1000); });
}

void synchronized_launches(int launches) {
  const int blocks = sm_count();
  time_launches(launches, [blocks] {
    tick<<<blocks, 64>>>(50'000);
    synchronize();
  });
}

void mixed_grids(int large_launches) {
  const int blocks = sm_count();
  time_loop([&] {
    repeat(large_launches, [blocks] {
      repeat(100, [] { tick<<<1, 64>>>(200'000); });
      tick<<<blocks, 64>>>(200'000);
    });
  });
}

void profiled_region(int launches_each) {
  const auto phase = [launches_each, blocks = sm_count()](long long cycles) {
    repeat(launches_each, [=] { tick<<<blocks, 64>>>(cycles); });
  };
  time_loop([&] {
    phase(1'000'000);
    check(cudaProfilerStart());
    phase(2'000'000);
    check(cudaProfilerStop());
    phase(4'000'000);
  });
}

void eight_streams(int launches_each) {
  constexpr int kStreams = 8;
  const auto crowd = device_array<Crowd>(1);
  std::vector<decltype(new_stream())> streams(kStreams);
  for (auto& stream : streams) stream = new_stream();
  time_launches(launches_each, [&] {
    for (const auto& stream : streams) join_crowd<<<8, 64, 0, stream.get()>>>(crowd.get(), 400'000);
  });
  Crowd seen{};
  check(cudaMemcpy(&seen, crowd.get(), sizeof seen, cudaMemcpyDeviceToHost));
  print_figure("overlap", static_cast<double>(seen.company) / (kStreams * (launches_each + 1)));
}

void four_threads(int rounds_each) {
  constexpr size_t kBytes = 4096;
  const auto work = [rounds_each](char* memory) {
    const auto stream = new_stream();
    std::vector<char> host(kBytes);
    for (int round = 1; round <= rounds_each; ++round) {
      tick<<<16, 64, 0, stream.get()>>>(4000);
      check(cudaMemsetAsync(memory, round, kBytes, stream.get()));
      if (round % 16 != 0) continue;
      check(cudaMemcpyAsync(host.data(), memory, kBytes, cudaMemcpyDeviceToHost, stream.get()));
      check(cudaStreamSynchronize(stream.get()));
      if (host.back() != static_cast<char>(round)) check(cudaErrorUnknown);
    }
  };
  const auto memory = device_array<char>(4 * kBytes);
  preload(tick);
  time_loop([&] {
    std::vector<std::thread> threads(4);
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::thread(work, memory.get() + i * kBytes);
    }
    for (std::thread& thread : threads) thread.join();
  });
}

void allocations(int count) {
  std::vector<void*> blocks(count);
  preload(tick);
  time_loop([&] {
    for (void*& block : blocks) check(cudaMalloc(&block, 256));
    tick<<<sm_count(), 64>>>(2'000'000);
    for (void* block : blocks) check(cudaFree(block));
  });
}

}  // namespace kernels
