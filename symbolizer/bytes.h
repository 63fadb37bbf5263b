// Bounds-checked access to untrusted little-endian bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace pcsample {

// Consumes bytes from the front. Reading past the end throws Error.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool empty() const { return rest_.empty(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) throw Error("a record runs past the end of its section");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // An unsigned integer of `width` bytes, at most 8.
  uint64_t fixed(size_t width) {
    const std::string_view bytes = take(width);
    uint64_t value = 0;
    for (size_t i = 0; i < width; ++i) value |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    return value;
  }

  uint64_t leb128() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw Error("a number is longer than 64 bits");
  }

  std::string_view c_string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

// A reader of `bytes` from `offset` on.
inline ByteReader reader_at(std::string_view bytes, uint64_t offset) {
  ByteReader reader(bytes);
  reader.take(offset);
  return reader;
}

// Overwrites `width` bytes, at most 8, at `offset`.
inline void put_fixed(std::string& bytes, uint64_t offset, size_t width, uint64_t value) {
  reader_at(bytes, offset).take(width);
  for (size_t i = 0; i < width; ++i) bytes[offset + i] = static_cast<char>(value >> (8 * i));
}

}  // namespace pcsample
