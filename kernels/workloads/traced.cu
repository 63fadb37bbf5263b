// Work whose launches and labels are known exactly.

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdint>
#include <thread>
#include <vector>

#include "kernels/workloads/workloads.h"

namespace kernels {

__global__ void counted() {}

template <typename Body>
__global__ void run_body(Body body) {
  body();
}

// Two types with nothing readable in their names, as lambdas have.
template <int kFactor>
struct Closure {
  long long cycles;
  __device__ void operator()() const { spin(kFactor * cycles); }
};

namespace {

template <typename... Args>
void call_kokkos_tool(const char* name, Args... args) {
  static const char* const path = std::getenv("KOKKOS_TOOLS_LIBS");
  static void* const tool = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : nullptr;
  if (tool != nullptr) reinterpret_cast<void (*)(Args...)>(dlsym(tool, name))(args...);
}

}  // namespace

// `advect` is an NVTX range, and has three times the work of `diffuse`, a Kokkos label.
void labelled(int launches_each) {
  const int blocks = sm_count();
  time_loop([&] {
    for (int i = 0; i < launches_each; ++i) {
      nvtxRangePushA("advect");
      run_body<<<blocks, 64>>>(Closure<3>{500'000});
      nvtxRangePop();
      uint64_t id = 0;
      call_kokkos_tool("kokkosp_begin_parallel_for", "diffuse", uint32_t{0}, &id);
      run_body<<<blocks, 64>>>(Closure<1>{500'000});
      call_kokkos_tool("kokkosp_end_parallel_for", id);
    }
  });
}

void eight_threads(int launches_each) {
  const auto work = [launches_each] {
    const auto stream = new_stream();
    for (int i = 0; i < launches_each; ++i) counted<<<1, 32, 0, stream.get()>>>();
    check(cudaStreamSynchronize(stream.get()));
  };
  time_loop([&] {
    std::vector<std::thread> threads(8);
    for (std::thread& thread : threads) thread = std::thread(work);
    for (std::thread& thread : threads) thread.join();
  });
}

// Of a thousand kernels.
void large_graph(int replays) {
  const auto stream = new_stream();
  const auto graph = capture_graph(stream.get(), [&] {
    for (int i = 0; i < 1000; ++i) counted<<<1, 32, 0, stream.get()>>>();
  });
  time_loop([&] {
    for (int i = 0; i < replays; ++i) check(cudaGraphLaunch(graph.get(), stream.get()));
  });
}

}  // namespace kernels
