// Kernels from a closed library, which have no line information.

#include <cublas_v2.h>
#include <dlfcn.h>

#include "kernels/workloads/workloads.h"

namespace kernels {

void matrix_products(int count) {
  constexpr int kSide = 4096;
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) check(cudaErrorSharedObjectInitFailed);
  const auto create = reinterpret_cast<decltype(&cublasCreate)>(dlsym(library, "cublasCreate_v2"));
  const auto sgemm = reinterpret_cast<decltype(&cublasSgemm)>(dlsym(library, "cublasSgemm_v2"));

  cublasHandle_t handle = nullptr;
  if (create(&handle) != CUBLAS_STATUS_SUCCESS) check(cudaErrorInitializationError);
  const auto factor = device_array<float>(size_t{kSide} * kSide);
  const auto product = device_array<float>(size_t{kSide} * kSide);
  const auto multiply = [&] {
    const float one = 1;
    if (sgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, factor.get(), kSide,
              factor.get(), kSide, &one, product.get(), kSide) != CUBLAS_STATUS_SUCCESS) {
      check(cudaErrorLaunchFailure);
    }
  };
  time_launches(count, multiply);
}

}  // namespace kernels
