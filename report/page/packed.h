// JSON for the page's script, written straight to text: building a document of tens of millions of
// numbers first would take longer than all else that a report does.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "report/sources.h"
#include "report/text.h"

namespace pcsample {

// A string that is made printable but, unlike the rest, never cut.
struct Uncut {
  std::string_view text;
};

// An object. Its values may be numbers, text, ranges of those, and other objects.
class Json {
 public:
  void set(std::string_view name, const auto& value) { append(begin_member(name), value); }

  std::string text() const { return "{" + members_ + "}"; }

 private:
  friend class Packed;

  std::string& begin_member(std::string_view name);

  static void append_text(std::string& out, std::string_view bytes, size_t columns);
  static void append_real(std::string& out, double number);

  template <typename T>
  static void append(std::string& out, const T& value);

  std::string members_;
};

// A table as an object with one array a column, which compresses better and parses faster than
// an array of objects.
class Packed {
 public:
  explicit Packed(std::initializer_list<std::string_view> names)
      : names_(names), columns_(names.size()) {}

  // Takes a value for each column, and returns the row's number.
  size_t add(const auto&... values) {
    auto column = columns_.begin();
    (Json::append(rows_ > 0 ? * column++ += ',' : *column++, values), ...);
    return rows_++;
  }

  Json json() const;

 private:
  std::vector<std::string_view> names_;
  std::vector<std::string> columns_;
  size_t rows_ = 0;
};

template <typename T>
void Json::append(std::string& out, const T& value) {
  if constexpr (std::is_same_v<T, Json>) {
    out.append("{").append(value.members_) += '}';
  } else if constexpr (std::is_same_v<T, Uncut>) {
    append_text(out, value.text, kUnlimited);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    append_text(out, value, kLongestLine);
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_floating_point_v<T>) {
    append_real(out, value);
  } else if constexpr (std::is_integral_v<T>) {
    const fmt::format_int digits(value);
    out.append(digits.data(), digits.size());
  } else {
    out += '[';
    for (bool later = false; const auto& element : value) {
      append(std::exchange(later, true) ? out += ',' : out, element);
    }
    out += ']';
  }
}

// kNone becomes -1.
inline int64_t or_none(Index index) { return index == kNone ? -1 : int64_t{index}; }

}  // namespace pcsample
