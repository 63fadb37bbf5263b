#include "report/page/markup.h"

#include <cstdint>

#include "report/gzip.h"
#include "report/text.h"

namespace pcsample {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  auto next = text.begin();
  uint32_t pending = 0;
  int bits = 0;
  for (const char byte : bytes) {
    pending = pending << 8 | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) *next++ = kDigits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) *next = kDigits[pending << (6 - bits) & 63];
  return text;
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
