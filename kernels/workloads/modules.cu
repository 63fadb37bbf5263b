// Code and contexts that come and go while the program runs.

#include <cuda.h>

#include <string>

#include "kernels/known_answers.h"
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

// Calls the driver's function of that name, as CUDA 11.0 declared it.
template <typename... Args>
void call_driver(const char* name, Args... args) {
  void* entry = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &entry, 11000, cudaEnableDefault));
  if (reinterpret_cast<CUresult (*)(Args...)>(entry)(args...) != CUDA_SUCCESS)
    check(cudaErrorUnknown);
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
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, "jit_spin"));
    for (int i = 0; i < launches_each; ++i) {
      check(cudaLaunchKernel(static_cast<const void*>(kernel), sm_count(), 64, nullptr));
    }
    synchronize();
    check(cudaLibraryUnload(library));
  }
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
  call_driver("cuCtxCreate", &second, 0U, CUdevice{0});
  run(prepare_bank_conflicts, launches_each);
  call_driver("cuCtxDestroy", second);
  run(prepare_atomics, launches_each);
}

}  // namespace kernels
