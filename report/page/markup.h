// Builds HTML in which text is escaped unless it is already Html.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace pcsample {

struct Html {
  std::string source;

  void operator+=(const Html& more) { source += more.source; }
};

// Printable, and safe both as an element's text and as a quoted attribute.
std::string escape(std::string_view bytes);

// fmt::format, for a pattern that is ours and arguments that may not be.
Html markup(std::string_view pattern, const auto&... arguments) {
  const auto safe = []<typename T>(const T& argument) {
    if constexpr (std::is_same_v<T, Html>) {
      return std::string_view(argument.source);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return argument;
    } else {
      return escape(argument);
    }
  };
  return {fmt::format(fmt::runtime(pattern), safe(arguments)...)};
}

// An inert element that holds `bytes` gzipped and in base64, which nothing can break out of.
Html data_block(std::string_view id, std::string_view bytes);

}  // namespace pcsample
