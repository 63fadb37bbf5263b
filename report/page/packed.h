// Tables for the page's script. One array a column compresses better and parses faster than
// objects.
#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "report/sources.h"
#include "report/text.h"

namespace pcsample {

using Json = nlohmann::json;

// Text is made printable and cut at kLongestLine.
class Packed {
 public:
  explicit Packed(std::initializer_list<const char*> names) {
    for (const char* name : names) columns_.push_back(&(json_[name] = Json::array()));
  }
  Packed(const Packed&) = delete;

  // Takes a value for each column, and returns the row's number.
  size_t add(const auto&... values) {
    auto column = columns_.begin();
    ((*column++)->push_back(cell(values)), ...);
    return columns_.front()->size() - 1;
  }

  Json take() { return std::move(json_); }

 private:
  template <typename T>
  static Json cell(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      return printable(value, kLongestLine);
    } else if constexpr (std::is_floating_point_v<T>) {
      // Most counts are whole, and integers are shorter and much quicker to write.
      const bool whole = std::abs(value) < 1e15 && value == std::trunc(value);
      return whole ? Json(static_cast<int64_t>(value)) : Json(value);
    } else {
      return value;
    }
  }

  Json json_;
  std::vector<Json*> columns_;
};

// kNone becomes -1.
inline int64_t or_none(Index index) { return index == kNone ? -1 : int64_t{index}; }

}  // namespace pcsample
