// What every sample program needs: checked calls, device memory, streams and timing.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <type_traits>

namespace kernels {

inline void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

inline void synchronize() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

inline int sm_count() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

// Zeroed device memory.
template <typename T>
std::shared_ptr<T> device_array(size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0, count * sizeof(T)));
  synchronize();
  return {memory, cudaFree};
}

// A stream that does not wait for the default one.
inline std::shared_ptr<std::remove_pointer_t<cudaStream_t>> new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

// A point in the default stream's work.
class Mark {
 public:
  Mark() {
    check(cudaEventCreate(&event_));
    check(cudaEventRecord(event_));
  }
  Mark(const Mark&) = delete;
  Mark& operator=(const Mark&) = delete;
  ~Mark() { cudaEventDestroy(event_); }

  float ms_since(const Mark& earlier) const {
    float elapsed_ms = 0;
    check(cudaEventSynchronize(event_));
    check(cudaEventElapsedTime(&elapsed_ms, earlier.event_, event_));
    return elapsed_ms;
  }

 private:
  cudaEvent_t event_ = nullptr;
};

// One line of a program's result, for people and for tests.
inline void print_figure(const char* name, double value) { std::printf("%s %.3f\n", name, value); }

}  // namespace kernels
