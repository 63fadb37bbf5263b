#include "symbolizer/line_extensions.h"

#include <dwarf.h>

#include <algorithm>

#include "symbolizer/bytes.h"

namespace pcsample {
namespace {

// An extended opcode with two operands: the call site's row, and the callee's name as an offset in
// the unit's strings. It holds until the next one or the end of the sequence.
constexpr uint64_t kInlinedCallOpcode = 0x90;

// Twice "advance the address by 0".
constexpr uint64_t kFourIdleBytes = DW_LNS_advance_pc | (DW_LNS_advance_pc << 16);

// The linker joins the units' strings in `.debug_str`, and each unit counts from its own start.
class UnitStrings {
 public:
  explicit UnitStrings(std::string_view debug_str) : all_(debug_str) {}

  // On sm_90 the linker leaves every stated base at 0; the strings follow those used so far.
  void start_unit(uint64_t stated_base) { base_ = stated_base != 0 ? stated_base : used_; }

  // Empty unless a string starts there.
  std::string_view at(uint64_t offset) {
    const uint64_t start = base_ + offset;
    if (start >= all_.size() || (start > 0 && all_[start - 1] != '\0')) return {};
    const std::string_view text = reader_at(all_, start).c_string();
    used_ = std::max(used_, start + text.size() + 1);
    return text;
  }

 private:
  std::string_view all_;
  uint64_t base_ = 0;
  uint64_t used_ = 0;
};

struct Header {
  std::string_view operand_counts;  // of the standard opcodes, from opcode 1
  std::string_view extra;           // after the file table: the base of the unit's strings
};

Header read_header(ByteReader& unit) {
  const uint64_t version = unit.fixed(2);
  if (version < 2 || version > 4) throw Error("unknown DWARF version " + std::to_string(version));
  ByteReader header(unit.take(unit.fixed(4)));
  header.take(version == 4 ? 4 : 3);
  if (header.fixed(1) == 0) throw Error("a line program has no line range");
  const std::string_view operand_counts = header.take(header.fixed(1) - 1);
  while (!header.c_string().empty()) continue;  // directories
  while (!header.c_string().empty()) {          // files, each with a directory, a time and a size
    for (int field = 0; field < 3; ++field) header.leb128();
  }
  return {operand_counts, header.rest()};
}

std::vector<Inlining> read_rows(ByteReader program, std::string_view operand_counts,
                                UnitStrings& strings) {
  std::vector<Inlining> rows;
  Inlining current;
  while (!program.empty()) {
    const uint64_t opcode = program.fixed(1);
    if (opcode > operand_counts.size() || opcode == DW_LNS_copy) {
      rows.push_back(current);
    } else if (opcode == DW_LNS_fixed_advance_pc) {
      program.take(2);
    } else if (opcode != 0) {
      for (uint8_t left = operand_counts[opcode - 1]; left > 0; --left) program.leb128();
    } else {
      ByteReader operands(program.take(program.leb128()));
      const uint64_t extended = operands.fixed(1);
      if (extended == DW_LNE_end_sequence) {
        current = {};
        rows.push_back(current);
      } else if (extended == kInlinedCallOpcode) {
        current.call_row = operands.leb128();
        current.callee = current.call_row == 0 ? "" : strings.at(operands.leb128());
      }
    }
  }
  return rows;
}

}  // namespace

std::vector<LineProgram> extract_line_extensions(std::string& debug_line,
                                                 std::string_view debug_str) {
  std::vector<LineProgram> programs;
  UnitStrings strings(debug_str);
  for (ByteReader section(debug_line); !section.empty();) {
    const uint64_t offset = debug_line.size() - section.rest().size();
    ByteReader unit(section.take(section.fixed(4)));
    const Header header = read_header(unit);
    uint64_t string_base = 0;
    if (header.extra.size() == 4) {
      string_base = ByteReader(header.extra).fixed(4);
      // libdwarf would run these bytes as opcodes.
      put_fixed(debug_line, header.extra.data() - debug_line.data(), 4, kFourIdleBytes);
    }
    strings.start_unit(string_base);
    programs.push_back({offset, read_rows(unit, header.operand_counts, strings)});
  }
  return programs;
}

}  // namespace pcsample
