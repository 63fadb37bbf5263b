// Inverts an image one byte a thread, so a load of a warp fetches only 32 bytes. The fix moves 16
// bytes a thread.

#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {

__global__ void draw_image(unsigned* words) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  words[i] = i * 2654435761U;
}

__global__ void invert_slow(const unsigned char* in, unsigned char* out, unsigned count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    out[i] = ~in[i];  // slow: narrow-access
  }
}

__global__ void invert_fixed(const uint4* in, uint4* out, unsigned count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const uint4 pixels = in[i];
    out[i] = {~pixels.x, ~pixels.y, ~pixels.z, ~pixels.w};
  }
}

Pair prepare_invert() {
  constexpr unsigned kWordCount = 1U << 24;
  constexpr unsigned kThreads = 256;
  const int blocks = 4 * sm_count();
  const auto image = device_array<unsigned>(kWordCount);
  draw_image<<<kWordCount / kThreads, kThreads>>>(image.get());
  return {kWordCount,
          [=](void* out) {
            invert_slow<<<blocks, kThreads>>>(reinterpret_cast<unsigned char*>(image.get()),
                                              static_cast<unsigned char*>(out), kWordCount * 4);
          },
          [=](void* out) {
            invert_fixed<<<blocks, kThreads>>>(reinterpret_cast<uint4*>(image.get()),
                                               static_cast<uint4*>(out), kWordCount / 4);
          }};
}

}  // namespace kernels
