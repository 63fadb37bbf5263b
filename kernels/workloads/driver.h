// Calls into the driver, without linking to it.
#pragma once

#include <cuda.h>

#include "kernels/support.h"

namespace kernels {

// The driver's function of that name, as that version of CUDA declared it. Its calls are checked.
template <typename... Args>
auto driver_function(const char* name, unsigned version,
                     unsigned long long flags = cudaEnableDefault) {
  void* entry = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &entry, version, flags));
  return [entry](Args... args) {
    if (reinterpret_cast<CUresult (*)(Args...)>(entry)(args...) != CUDA_SUCCESS)
      check(cudaErrorUnknown);
  };
}

}  // namespace kernels
