#include "report/page/packed.h"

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
  out += '"';
  for (const char byte : printable(bytes, columns)) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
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
