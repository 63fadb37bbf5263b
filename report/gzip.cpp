#include "report/gzip.h"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

namespace pcsample {

std::string gzip(std::string_view bytes) {
  constexpr int kLevel = 4;  // higher levels are much slower on columns of numbers
  constexpr int kGzipHeader = 16;
  z_stream stream{};
  int status = deflateInit2(&stream, kLevel, Z_DEFLATED, MAX_WBITS + kGzipHeader, MAX_MEM_LEVEL,
                            Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (status == Z_OK) status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) {
    throw Error(fmt::format("cannot compress the report: {}", zError(status)));
  }
  return packed;
}

}  // namespace pcsample
