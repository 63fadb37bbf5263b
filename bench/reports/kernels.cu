// Library kernels with long names and deep inline stacks, for large_profile to make copies of.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

template <typename T>
void sum_and_scan(void* scratch, size_t& bytes, const T* in, T* out, int count) {
  cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
}

template void sum_and_scan(void*, size_t&, const int*, int*, int);
template void sum_and_scan(void*, size_t&, const double*, double*, int);
