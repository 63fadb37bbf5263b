// A captured graph, replayed in each of the ways that reach the driver differently.

#include <cuda.h>

#include <thread>

#include "kernels/workloads/driver.h"
#include "kernels/workloads/workloads.h"

namespace kernels {

// Each replay spends three quarters of its SM time in the first.
__global__ void graph_major(long long cycles) { spin(3 * cycles); }
__global__ void graph_minor(long long cycles) { spin(cycles); }

namespace {

std::shared_ptr<CUgraphExec_st> capture(cudaStream_t stream, std::chrono::milliseconds pause = {}) {
  const int blocks = sm_count();
  return capture_graph(stream, [&] {
    for (int pair = 0; pair < 5; ++pair) {
      graph_major<<<blocks, 64, 0, stream>>>(100'000);
      std::this_thread::sleep_for(pause / 5);
      graph_minor<<<blocks, 64, 0, stream>>>(100'000);
    }
  });
}

void replay(cudaStream_t stream, int replays, std::chrono::milliseconds pause = {}) {
  const auto graph = capture(stream, pause);
  time_launches(replays, [&] { check(cudaGraphLaunch(graph.get(), stream)); });
}

void replay_through_driver(cudaStream_t captured, cudaStream_t launched, int replays,
                           unsigned long long flags) {
  const auto launch = driver_function<CUgraphExec, CUstream>("cuGraphLaunch", 12000, flags);
  const auto graph = capture(captured);
  time_launches(replays, [&] { launch(graph.get(), launched); });
}

}  // namespace

void runtime_graph(int replays) { replay(new_stream().get(), replays); }

void driver_graph(int replays) {
  const auto stream = new_stream();
  replay_through_driver(stream.get(), stream.get(), replays, cudaEnableLegacyStream);
}

void per_thread_graph(int replays) {
  replay_through_driver(cudaStreamPerThread, nullptr, replays, cudaEnablePerThreadDefaultStream);
}

void held_capture(int replays) {
  const auto stream = new_stream();
  graph_major<<<1, 64, 0, stream.get()>>>(100'000);  // so that a window is open as capture begins
  replay(stream.get(), replays, std::chrono::seconds(1));
}

}  // namespace kernels
