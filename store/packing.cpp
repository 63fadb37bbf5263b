#include "store/packing.h"

#include <fmt/format.h>
#include <zstd.h>

#include <utility>

#include "base/error.h"
#include "store/part_codec.h"

namespace pcsample {
namespace {

// The program may have just ended, with the user waiting.
constexpr int kCompressionLevel = 1;

}  // namespace

StoredCubin pack_cubin(uint64_t hash, std::string_view image) {
  std::string packed(ZSTD_compressBound(image.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), image.data(), image.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
  packed.resize(size);
  return {hash, image.size(), std::move(packed)};
}

std::string unpack_cubin(const StoredCubin& cubin) {
  if (cubin.size > kMaxCubinBytes) {
    throw Error(fmt::format("the stored cubin is over the limit of {} MiB", kMaxCubinBytes >> 20));
  }
  std::string image;
  const std::string& packed = cubin.packed;
  if (ZSTD_getFrameContentSize(packed.data(), packed.size()) == cubin.size) {
    image.resize(cubin.size);
  }
  if (ZSTD_decompress(image.data(), image.size(), packed.data(), packed.size()) != cubin.size) {
    throw Error("the stored cubin is damaged");
  }
  return image;
}

std::string pack_slice(std::span<const Sample> samples) {
  std::string packed;
  codec::Encoder out(packed);
  uint32_t offset = 0;
  for (const Sample& sample : samples) {
    if (sample.counts.raw == 0 && sample.counts.raw_not_issued == 0) continue;
    out.put(sample.offset - std::exchange(offset, sample.offset));
    out.put(sample.stall);
    out.put(sample.counts.raw);
    out.put(sample.counts.raw_not_issued);
  }
  return packed;
}

std::vector<Sample> unpack_slice(const Slice& slice, size_t stall_count) {
  std::vector<Sample> samples;
  Sample sample{slice.context, slice.function};
  uint64_t raw = 0;
  bool known = true;
  for (codec::Decoder in(slice.packed); !in.done();) {
    uint32_t step = 0;
    in.get(step);
    sample.offset += step;
    in.get(sample.stall);
    in.get(sample.counts.raw);
    in.get(sample.counts.raw_not_issued);
    known &= sample.stall < stall_count;
    raw += sample.counts.raw;
    samples.push_back(sample);
  }
  if (!known || raw != slice.raw) throw Error("the profile's time slices are damaged");
  return samples;
}

}  // namespace pcsample
