// The table that text, CSV and JSON are all written from. Cells are made as they are written, so
// a long table takes no memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <ostream>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pcsample {

// No value, raw text, or a number.
using Cell = std::variant<std::monostate, std::string, uint64_t, double>;

struct Column {
  // How the column is laid out as text.
  enum class Look : uint8_t {
    kText,    // cut when the table is too wide
    kPlace,   // the same, but keeps its line number
    kPhrase,  // text of our own, cut only as a last resort
    kCount,
    kShare,
    kOffset,
  };

  std::string_view name;
  Look look = Look::kText;
  std::function<Cell(size_t row)> cell;
  bool spare = false;  // left out, the last such first, where a terminal is too narrow for text

  Column spared() const { return {name, look, cell, true}; }
};

// How a row stands out in a terminal that has colour.
enum class Emphasis : uint8_t { kNormal, kFaint, kStrong };

struct Table {
  size_t rows = 0;
  std::vector<Column> fields;                    // for programs: CSV and JSON
  std::vector<Column> shown;                     // for people: text
  size_t omitted = 0;                            // rows past the last one that were not asked for
  std::function<Emphasis(size_t row)> emphasis;  // may be empty
};

void write_csv(std::ostream& out, const Table& table);

// Pure ASCII, so that control characters are escaped rather than lost. On one line by default.
std::string json_text(const nlohmann::ordered_json& value, int indent = -1);

// One object: the members of `head`, which must have some, then the table as "rows".
void write_json(std::ostream& out, const nlohmann::ordered_json& head, const Table& table);

}  // namespace pcsample
