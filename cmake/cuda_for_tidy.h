// Lets clang-tidy parse the .cu files. Its CUDA support lags the toolkit's, so this declares the
// little that they use of nvcc's built-ins. No build includes it.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

// clang's own <new> needs this first.
#include <cstdlib>
// libstdc++ uses `__noinline__` as an attribute's name, so it comes before the macro.
#include <cuda_runtime.h>

#include <cmath>
#include <memory>
#define __noinline__ __attribute__((noinline))
#undef __maxnreg__
#define __maxnreg__(count)

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void* = nullptr);
extern "C" unsigned cudaConfigureCall(dim3, dim3, size_t = 0, void* = nullptr);

template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel*);

template <typename T>
__device__ T atomicAdd(T*, T);
template <typename T>
__device__ T atomicSub(T*, T);
template <typename T>
__device__ T atomicMax(T*, T);
template <typename T>
__device__ T __shfl_down_sync(unsigned, T, unsigned);

__device__ int __syncthreads_count(int);
__device__ void __threadfence();
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ long long clock64();
__device__ unsigned __float_as_uint(float);
__device__ float __expf(float);
__device__ float __sinf(float);
__device__ float fabsf(float);
__device__ float fmaxf(float, float);
__device__ float sqrtf(float);
// NOLINTEND(bugprone-reserved-identifier)
