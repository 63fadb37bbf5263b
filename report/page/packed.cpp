#include "report/page/packed.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace pcsample {

std::string& Json::begin_member(std::string_view name) {
  if (!members_.empty()) members_ += ',';
  append(members_, name);
  return members_ += ':';
}

// Printable text is valid UTF-8 with no control character, which leaves two to escape.
void Json::append_text(std::string& out, std::string_view bytes, size_t columns) {
  const std::string text = printable(bytes, columns);
  const auto special = [](char byte) { return byte == '"' || byte == '\\'; };
  out += '"';
  for (auto from = text.begin(); from != text.end();) {
    if (special(*from)) out += '\\';
    const auto to = std::find_if(from + 1, text.end(), special);
    out.append(std::string_view(from, to));
    from = to;
  }
  out += '"';
}

// Most counts are whole, and integers are much quicker to write. JSON has no infinity.
void Json::append_real(std::string& out, double number) {
  if (std::abs(number) < 1e15 && number == std::trunc(number)) {
    append(out, static_cast<int64_t>(number));
  } else {
    fmt::format_to(std::back_inserter(out), "{}", std::isfinite(number) ? number : 0);
  }
}

Json Packed::json() const {
  Json json;
  for (size_t i = 0; i < names_.size(); ++i) {
    json.begin_member(names_[i]).append("[").append(columns_[i]) += ']';
  }
  return json;
}

}  // namespace pcsample
