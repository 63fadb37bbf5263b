// Lays out paragraphs and tables for a terminal. All text is made printable on the way.
#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>

#include "report/report.h"
#include "report/table.h"

namespace pcsample {

// The values are the terminal's own codes.
enum class Ink : uint8_t { kBold = 1, kFaint = 2, kRed = 31, kYellow = 33 };

// A cell as people read it: printable, and text cut to `columns`.
std::string text_of(const Column& column, size_t row, size_t columns);

class Screen {
 public:
  Screen(std::ostream& out, const Terminal& terminal);

  // Wraps `text` beside a label, in the label's ink.
  void paragraph(std::string_view label, std::string_view text, Ink ink = Ink::kBold);

  // The same on one line that is never broken, for text to be copied.
  void line(std::string_view label, std::string_view text, Ink ink = Ink::kBold);

  void table(const Table& table);
  void blank() { out_ << '\n'; }

 private:
  void paint(std::string_view text, Ink ink);

  std::ostream& out_;
  size_t width_;
  bool colour_;
};

}  // namespace pcsample
