// The bytes of a part's record. One list of fields for each type serves writing and reading.
#pragma once

#include <bit>
#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "store/part.h"

namespace pcsample::codec {

// Calls `visit` with the fields of `value`. The bindings name every field, so a new one that is
// not listed here fails to compile.
template <typename T>
void fields(T& value, auto&& visit) {
  using Type = std::remove_const_t<T>;
  constexpr auto is = []<typename... Types>() { return (std::is_same_v<Type, Types> || ...); };
  if constexpr (is.template
                operator()<Digest, FunctionId, Label, Range, Rank, SourceFolder, TracedKernel>()) {
    auto& [a, b] = value;
    visit(a, b);
  } else if constexpr (is.template operator()<Context, Extent>()) {
    auto& [a, b, c] = value;
    visit(a, b, c);
  } else if constexpr (is.template operator()<Counts>()) {
    auto& [a, b, c, d] = value;
    visit(a, b, c, d);
  } else if constexpr (is.template operator()<OperationKey, Sample, Spread>()) {
    auto& [a, b, c, d, e] = value;
    visit(a, b, c, d, e);
  } else if constexpr (is.template operator()<Durations, Process, Totals, Trace>()) {
    auto& [a, b, c, d, e, f] = value;
    visit(a, b, c, d, e, f);
  } else if constexpr (is.template operator()<Incident>()) {
    auto& [a, b, c, d, e, f, g] = value;
    visit(a, b, c, d, e, f, g);
  } else if constexpr (is.template operator()<GpuOperation, Settings, Setup>()) {
    auto& [a, b, c, d, e, f, g, h] = value;
    visit(a, b, c, d, e, f, g, h);
  } else if constexpr (is.template operator()<DeviceTime, Run, Scope>()) {
    auto& [a, b, c, d, e, f, g, h, i] = value;
    visit(a, b, c, d, e, f, g, h, i);
  } else {
    static_assert(is.template operator()<Batch, Ledger>());
    auto& [a, b, c, d, e, f, g, h, i, j, k] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k);
  }
}

template <typename T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;

// Integers are LEB128, which stored slices depend on. A double goes with its bytes reversed, which
// makes whole counts short.
class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  template <Integer T>
  void put(T value) {
    auto bits = static_cast<uint64_t>(value);
    for (; bits >= 0x80; bits >>= 7) out_.push_back(static_cast<char>(bits | 0x80));
    out_.push_back(static_cast<char>(bits));
  }
  void put(double value) { put(__builtin_bswap64(std::bit_cast<uint64_t>(value))); }
  void put(const std::string& value) {
    put(value.size());
    out_ += value;
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <typename Key, typename T>
  void put(const std::map<Key, T>& values) {
    put(values.size());
    for (const auto& [key, value] : values) put(key), put(value);
  }
  template <typename T>
  requires std::is_aggregate_v<T>
  void put(const T& value) {
    fields(value, [this](const auto&... field) { (this->put(field), ...); });
  }

 private:
  std::string& out_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view in) : in_(in) {}

  bool done() const { return in_.empty(); }

  template <Integer T>
  void get(T& value) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1).front());
      bits |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    value = static_cast<T>(bits);
  }
  void get(double& value) { value = std::bit_cast<double>(__builtin_bswap64(number())); }
  void get(std::string& value) { value = take(number()); }
  template <typename T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <typename T>
  void get(std::vector<T>& values) {
    for (uint64_t left = number(); left > 0; --left) get(values.emplace_back());
  }
  template <typename Key, typename T>
  void get(std::map<Key, T>& values) {
    for (uint64_t left = number(); left > 0; --left) {
      Key key;
      get(key);
      get(values[key]);
    }
  }
  template <typename T>
  requires std::is_aggregate_v<T>
  void get(T& value) {
    fields(value, [this](auto&... field) { (this->get(field), ...); });
  }

 private:
  uint64_t number() {
    uint64_t value = 0;
    get(value);
    return value;
  }
  std::string_view take(uint64_t size) {
    if (size > in_.size()) throw Error("recorded data is damaged, or in another release's format");
    const std::string_view taken = in_.substr(0, size);
    in_.remove_prefix(size);
    return taken;
  }

  std::string_view in_;
};

}  // namespace pcsample::codec
