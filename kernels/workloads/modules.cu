// Code and contexts that come and go while the program runs.

#include <cuda.h>

#include <future>
#include <string>
#include <vector>

#include "kernels/known_answers.h"
#include "kernels/workloads/driver.h"
#include "kernels/workloads/workloads.h"

namespace kernels {
namespace {

// The driver compiles this at run time, into a cubin whose kernel is always called `jit_spin`.
cudaLibrary_t compile_spinner(int cycles) {
  const std::string ptx = R"(
      .version 7.0
      .target sm_75
      .address_size 64
      .visible .entry jit_spin() {
        .reg .u64 end, now;
        .reg .pred early;
        mov.u64 end, %clock64;
        add.u64 end, end, )" +
                          std::to_string(cycles) + R"(;
      again:
        mov.u64 now, %clock64;
        setp.lt.u64 early, now, end;
        @early bra again;
        ret;
      })";
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library;
}

cudaKernel_t spinner_of(cudaLibrary_t library) {
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, "jit_spin"));
  return kernel;
}

void run(Launcher (*prepare)(), int launches) {
  const Launcher launch = prepare();
  for (int i = 0; i < launches; ++i) launch();
  synchronize();
}

}  // namespace

// Three cubins under one kernel name, in SM time 1 : 2 : 3. Each is unloaded before the next.
void reloaded_modules(int launches_each) {
  for (const int cycles : {500'000, 1'000'000, 1'500'000}) {
    cudaLibrary_t library = compile_spinner(cycles);
    cudaKernel_t kernel = spinner_of(library);
    for (int i = 0; i < launches_each; ++i) {
      check(cudaLaunchKernel(static_cast<const void*>(kernel), sm_count(), 64, nullptr));
    }
    synchronize();
    check(cudaLibraryUnload(library));
  }
}

// One thread launches, while another only asks the driver questions: about the GPU, a stream, and
// in turn each of some kernels that have never been loaded.
void asking_thread(int kernels) {
  constexpr double kEachMs = 20;
  const auto ask_kernel =
      driver_function<int*, int, CUkernel, CUdevice>("cuKernelGetAttribute", 12000);
  const auto ask_gpu = driver_function<int*, int, CUdevice>("cuDeviceGetAttribute", 12000);
  std::vector<cudaKernel_t> idle(kernels);
  for (int i = 0; i < kernels; ++i) idle[i] = spinner_of(compile_spinner(i));
  const void* launched = spinner_of(compile_spinner(20'000));
  const int blocks = sm_count();

  const std::future<void> asking = std::async(std::launch::async, [&] {
    check(cudaSetDevice(0));
    int answer = 0;
    cudaStreamCaptureStatus status{};
    for (cudaKernel_t kernel : idle) {
      for (const double end_ms = ms_of(CLOCK_MONOTONIC) + kEachMs;
           ms_of(CLOCK_MONOTONIC) < end_ms;) {
        for (int attribute = 0; attribute < CU_FUNC_ATTRIBUTE_MAX; ++attribute) {
          ask_kernel(&answer, attribute, kernel, 0);
        }
        ask_gpu(&answer, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 0);
        check(cudaStreamIsCapturing(nullptr, &status));
      }
    }
  });
  time_loop([&] {
    while (asking.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) {
      check(cudaLaunchKernel(launched, blocks, 64, nullptr));
      synchronize();
    }
  });
}

void device_reset(int launches_each) {
  for (const auto prepare : {prepare_fma_chain, prepare_bank_conflicts}) {
    run(prepare, launches_each);
    check(cudaDeviceReset());
  }
}

// Only bank_conflicts runs in the second, while the first still exists.
void second_context(int launches_each) {
  run(prepare_fma_chain, launches_each);
  CUcontext second = nullptr;
  driver_function<CUcontext*, unsigned, CUdevice>("cuCtxCreate", 11000)(&second, 0, 0);
  run(prepare_bank_conflicts, launches_each);
  driver_function<CUcontext>("cuCtxDestroy", 11000)(second);
  run(prepare_atomics, launches_each);
}

}  // namespace kernels
