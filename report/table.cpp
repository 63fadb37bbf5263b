#include "report/table.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/text.h"

namespace pcsample {
namespace {

using Json = nlohmann::ordered_json;

struct ToCsv {
  std::string operator()(std::monostate) const { return {}; }
  std::string operator()(auto number) const { return fmt::to_string(number); }

  std::string operator()(const std::string& bytes) const {
    std::string text = printable(bytes);
    // Spreadsheets run such cells as formulas, some of them even after leading spaces.
    const size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, 1, '\'');
    if (text.find_first_of(",\"") == std::string::npos) return text;

    std::string quoted = "\"";
    for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + '"';
  }
};

struct ToJson {
  Json operator()(std::monostate) const { return nullptr; }
  Json operator()(const auto& value) const { return value; }
};

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

void write_csv(std::ostream& out, const Table& table) {
  const auto write_record = [&](const auto& text_of) {
    for (const Column& field : table.fields) {
      out << text_of(field) << (&field == &table.fields.back() ? '\n' : ',');
    }
  };
  write_record([](const Column& field) { return field.name; });
  for (size_t row = 0; row < table.rows && out; ++row) {
    write_record([row](const Column& field) { return std::visit(ToCsv{}, field.cell(row)); });
  }
}

void write_json(std::ostream& out, const Json& head, const Table& table) {
  // The object is left open so that rows can be streamed into it, one a line.
  const std::string members = json_text(head, 2);
  out << members.substr(0, members.rfind('\n')) << ",\n  \"rows\": [";
  for (size_t row = 0; row < table.rows && out; ++row) {
    Json object;
    for (const Column& field : table.fields) {
      object[std::string(field.name)] = std::visit(ToJson{}, field.cell(row));
    }
    out << (row == 0 ? "\n    " : ",\n    ") << json_text(object);
  }
  out << "\n  ]\n}\n";
}

}  // namespace pcsample
