// The part of libcuda that `pcsample doctor`'s trial program calls.

#include <cstdlib>

#include "tests/fake/gpu.h"

namespace {

std::array<CUcontext, fake::kDevices> contexts;
fake::Kernel& kernel = *new fake::Kernel{"trial", 1};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && *visible == '\0') return CUDA_ERROR_NO_DEVICE;
  fake::initialize();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = fake::kDevices;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = contexts.at(device) = fake::create_context(device);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  fake::destroy_context(contexts.at(device));
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule*, const void* ptx) {
  kernel.cubin_hash = fake::load_module(static_cast<const char*>(ptx));
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char* name) {
  return name == kernel.name ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction, unsigned blocks, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream stream, void**, void**) {
  fake::launch({&kernel, 25'000, static_cast<int>(blocks)}, stream);
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  fake::synchronize();
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
