#include "report/page/markup.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdint>

#include "base/error.h"
#include "report/text.h"

namespace pcsample {
namespace {

std::string gzip(std::string_view bytes) {
  constexpr int kLevel = 2;  // higher levels are much slower on columns of numbers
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
    throw Error(fmt::format("cannot compress the HTML report's data: {}", zError(status)));
  }
  return packed;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  uint32_t pending = 0;
  int bits = 0;
  for (const char byte : bytes) {
    pending = pending << 8 | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += kDigits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) text += kDigits[pending << (6 - bits) & 63];
  return text.append(-text.size() % 4, '=');
}

}  // namespace

std::string escape(std::string_view bytes) {
  std::string text;
  for (const char byte : printable(bytes)) {
    if (std::string_view("<>&\"'").find(byte) == std::string_view::npos) {
      text += byte;
    } else {
      text += fmt::format("&#{};", int{byte});
    }
  }
  return text;
}

Html data_block(std::string_view id, std::string_view bytes) {
  return markup("<script type=text/plain id={}>{}</script>\n", id, Html{base64(gzip(bytes))});
}

}  // namespace pcsample
