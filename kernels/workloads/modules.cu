// Code that comes and goes while the program runs.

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
    {
      const Launcher launch = prepare();
      for (int i = 0; i < launches_each; ++i) launch();
      synchronize();
    }
    check(cudaDeviceReset());
  }
}

}  // namespace kernels
