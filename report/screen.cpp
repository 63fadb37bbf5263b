#include "report/screen.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/text.h"

namespace pcsample {
namespace {

using Look = Column::Look;

constexpr size_t kLabelColumns = 10;
constexpr size_t kGapColumns = 2;
// Even with no limit on width, one long cell must not push every row apart.
constexpr size_t kWidestColumn = 160;

// Spare columns go before text is cut shorter than this.
constexpr size_t kReadableColumns = 32;

constexpr size_t kLongestParagraph = 2000;

bool is_users_text(Look look) { return look == Look::kText || look == Look::kPlace; }
bool is_phrase(Look look) { return look == Look::kPhrase; }
bool is_number(Look look) { return !is_users_text(look) && !is_phrase(look); }

struct ToText {
  Look look;
  size_t columns;

  std::string operator()(std::monostate) const { return {}; }
  std::string operator()(const std::string& bytes) const {
    const size_t colon = look == Look::kPlace ? bytes.rfind(':') : std::string::npos;
    const std::string line = colon == std::string::npos ? "" : printable(bytes.substr(colon));
    if (line.empty() || width_of(line) >= columns) return printable(bytes, columns);
    return printable(bytes.substr(0, colon), columns - width_of(line)) + line;
  }
  std::string operator()(uint64_t number) const {
    return look == Look::kOffset ? fmt::format("{:#06x}", number)
                                 : format_count(static_cast<double>(number));
  }
  std::string operator()(double number) const {
    return look == Look::kShare ? format_share(number) : format_count(number);
  }
};

struct Slot {
  const Column* column;
  size_t width;
};

// Columns with nothing in them are left out.
std::vector<Slot> measure(const Table& table) {
  std::vector<Slot> slots;
  for (const Column& column : table.shown) {
    size_t width = 0;
    for (size_t row = 0; row < table.rows; ++row) {
      width = std::max(width, width_of(text_of(column, row, kWidestColumn)));
    }
    if (width > 0) slots.push_back({&column, std::max(width, width_of(column.name))});
  }
  return slots;
}

size_t total_width(const std::vector<Slot>& slots, size_t widest = kUnlimited) {
  size_t total = kGapColumns * (slots.size() - 1);
  for (const Slot& slot : slots) total += std::min(slot.width, widest);
  return total;
}

void drop_spare(std::vector<Slot>& slots, size_t available) {
  for (size_t i = slots.size(); i-- > 1 && total_width(slots, kReadableColumns) > available;) {
    if (slots[i].column->spare) slots.erase(slots.begin() + static_cast<ptrdiff_t>(i));
  }
}

// Narrows the widest columns of one kind until the table fits or none is wider than `least`.
void narrow(std::vector<Slot>& slots, size_t available, bool (*is_kind)(Look), size_t least) {
  const auto room = [&](const Slot& slot) { return is_kind(slot.column->look) ? slot.width : 0; };
  for (size_t total = total_width(slots); total > available; --total) {
    const auto widest = std::ranges::max_element(slots, {}, room);
    if (room(*widest) <= least) return;
    --widest->width;
  }
}

std::string lay_out(const std::vector<Slot>& slots, const auto& text_in) {
  std::string line;
  for (const Slot& slot : slots) {
    const std::string text = text_in(slot);
    const std::string padding(slot.width - width_of(text), ' ');
    line += is_number(slot.column->look) ? padding + text : text + padding;
    line.append(kGapColumns, ' ');
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

}  // namespace

std::string text_of(const Column& column, size_t row, size_t columns) {
  return std::visit(ToText{column.look, columns}, column.cell(row));
}

Screen::Screen(std::ostream& out, const Terminal& terminal)
    : out_(out),
      width_(terminal.width > 0 ? std::max(terminal.width, 2 * kLabelColumns) : kUnlimited),
      colour_(terminal.colour) {}

void Screen::paragraph(std::string_view label, std::string_view text, Ink ink) {
  for (const std::string& part : wrap(printable(text, kLongestParagraph), width_ - kLabelColumns)) {
    line(label, part, ink);
    label = {};
  }
}

void Screen::line(std::string_view label, std::string_view text, Ink ink) {
  paint(fmt::format("{:{}}", label, kLabelColumns), ink);
  out_ << printable(text) << '\n';
}

void Screen::table(const Table& table) {
  std::vector<Slot> slots = measure(table);
  if (slots.empty()) return;
  drop_spare(slots, width_);
  narrow(slots, width_, is_users_text, 12);
  narrow(slots, width_, is_phrase, 12);
  narrow(slots, width_, is_users_text, 4);

  paint(lay_out(slots, [](const Slot& slot) { return printable(slot.column->name, slot.width); }),
        Ink::kFaint);
  out_ << '\n';
  for (size_t row = 0; row < table.rows && out_; ++row) {
    const std::string text =
        lay_out(slots, [row](const Slot& slot) { return text_of(*slot.column, row, slot.width); });
    const Emphasis emphasis = table.emphasis ? table.emphasis(row) : Emphasis::kNormal;
    if (emphasis == Emphasis::kNormal) {
      out_ << text;
    } else {
      paint(text, emphasis == Emphasis::kFaint ? Ink::kFaint : Ink::kBold);
    }
    out_ << '\n';
  }
}

void Screen::paint(std::string_view text, Ink ink) {
  if (colour_) {
    out_ << fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(ink), text);
  } else {
    out_ << text;
  }
}

}  // namespace pcsample
