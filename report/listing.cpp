// Every instruction of some code, with its SASS and source line.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "report/formats.h"
#include "report/gaps.h"
#include "report/screen.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Look = Column::Look;

struct Entry {
  const Function* function;
  uint64_t offset;
  const Instruction* instruction;
};

std::vector<Entry> list_instructions(std::span<const Function> functions) {
  std::vector<Entry> entries;
  for (const Function& function : functions) {
    for (size_t i = 0; i < function.instructions.size(); ++i) {
      entries.push_back({&function, i * kInstructionBytes, &function.instructions[i]});
    }
  }
  return entries;
}

// The call sites of an instruction, innermost first, each as `describe` has it.
std::vector<std::string> call_sites(const Code& code, const Entry& entry, const auto& describe) {
  std::vector<std::string> sites;
  const Index frame = entry.instruction->frame;
  if (frame == kNone) return sites;
  for (Index at = code.frames[frame].caller; at != kNone; at = code.frames[at].caller) {
    sites.push_back(describe(code, Place{code.frames[at].file, code.frames[at].line}));
  }
  return sites;
}

std::string full_label(const Code& code, const Place& place) {
  return fmt::format("{}:{}", place_path(code, place), place.line);
}

// Refers to its arguments, which must outlive it.
Table listing_table(const Code& code, const std::vector<Entry>& entries) {
  const auto column = [&entries](std::string_view name, Look look, auto value) {
    return Column{name, look,
                  [&entries, value](size_t row) -> Cell { return value(entries[row]); }};
  };
  // Of the innermost line, and empty for an instruction that has none.
  const auto line_column = [&](std::string_view name, auto value) {
    return column(name, Look::kPlace, [&code, value](const Entry& entry) -> Cell {
      const Index frame = entry.instruction->frame;
      if (frame == kNone) return {};
      return value(Place{code.frames[frame].file, code.frames[frame].line});
    });
  };
  const auto sites_column = [&](std::string_view name, auto describe, std::string_view separator) {
    return column(name, Look::kText, [&code, describe, separator](const Entry& entry) {
      return fmt::to_string(fmt::join(call_sites(code, entry, describe), separator));
    });
  };

  const Column offset = column("offset", Look::kOffset, [](const Entry& at) { return at.offset; });
  const Column sass =
      column("sass", Look::kText, [](const Entry& at) { return at.instruction->sass; });
  const Column routine =
      column("routine", Look::kText, [](const Entry& at) { return at.instruction->routine; });
  return {
      entries.size(),
      {column("function", Look::kText, [](const Entry& at) { return at.function->mangled_name; }),
       offset, sass, line_column("file", [&code](const Place& at) { return place_path(code, at); }),
       line_column("line", [](const Place& at) { return uint64_t{at.line}; }),
       sites_column("inlined_at", &full_label, ";"), routine},
      {offset, sass,
       line_column("line", [&code](const Place& at) { return place_label(code, at); }),
       sites_column("inlined at", &place_label, " < "), routine}};
}

void write_text_listing(std::ostream& out, const Code& code, const Terminal& terminal) {
  Screen screen(out, terminal);
  for (const Function& function : code.functions) {
    if (&function != &code.functions.front()) screen.blank();
    screen.paragraph("Function", function.full_name);
    screen.table(listing_table(code, list_instructions({&function, 1})));
  }
  for (const std::string& gap : function_gaps(code)) screen.paragraph("Note", gap, Ink::kYellow);
}

}  // namespace

void write_listing(std::ostream& out, const Code& code, Format format, const Terminal& terminal) {
  switch (format) {
    case Format::kText:
      return write_text_listing(out, code, terminal);
    case Format::kCsv:
      return write_csv(out, listing_table(code, list_instructions(code.functions)));
    case Format::kJson:
      return write_json(out, {{"version", kJsonVersion}, {"notices", function_gaps(code)}},
                        listing_table(code, list_instructions(code.functions)));
    default:
      throw Error("a listing can be written only as text, csv or json");
  }
}

}  // namespace pcsample
