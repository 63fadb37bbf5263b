#include "symbolizer/inlined_calls.h"

#include <utility>

#include "base/error.h"
#include "symbolizer/dwarf_file.h"

namespace pcsample {
namespace {

// Bounds the work, as libdwarf finds a sibling by reading all that lies before it.
constexpr size_t kMaxNesting = 1000;

// The attribute `name` as `decode` reads it, or `Value{}` if `die` lacks it.
template <typename Value>
Value attribute(const DwarfFile& dwarf, const Die& die, Dwarf_Half name,
                int (*decode)(Dwarf_Attribute, Value*, Dwarf_Error*)) {
  Value value{};
  Dwarf_Attribute found = nullptr;
  if (dwarf.call(dwarf_attr, die.get(), name, &found)) {
    const DwarfHandle<Dwarf_Attribute, dwarf_dealloc_attribute> owner(found);
    dwarf.call(decode, found, &value);
  }
  return value;
}

std::string callee_name(const DwarfFile& dwarf, const Die& call) {
  const Dwarf_Off offset = attribute(dwarf, call, DW_AT_abstract_origin, dwarf_global_formref);
  Dwarf_Die found = nullptr;
  if (offset == 0 || !dwarf.call(dwarf_offdie_b, dwarf.get(), offset, true, &found)) return {};
  const Die callee(found);
  for (const Dwarf_Half name : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name, DW_AT_name}) {
    if (const char* text = attribute(dwarf, callee, name, dwarf_formstring)) return text;
  }
  return {};
}

InlinedCall read_call(const DwarfFile& dwarf, const Die& die) {
  return {.begin = attribute(dwarf, die, DW_AT_low_pc, dwarf_formaddr),
          .end = attribute(dwarf, die, DW_AT_high_pc, dwarf_formaddr),
          .file = attribute(dwarf, die, DW_AT_call_file, dwarf_formudata),
          .line = attribute(dwarf, die, DW_AT_call_line, dwarf_formudata),
          .callee = callee_name(dwarf, die)};
}

void read_unit(const DwarfFile& dwarf, const Die& unit, std::vector<InlinedCall>& calls) {
  const Dwarf_Off line_program = attribute(dwarf, unit, DW_AT_stmt_list, dwarf_global_formref);
  // For each level of the tree, the next entry to visit and the call that it is inside.
  std::vector<std::pair<Die, Index>> path;
  path.emplace_back(dwarf.first_child(unit), kNone);
  while (!path.empty()) {
    if (path.size() > kMaxNesting) throw Error("debug entries are nested too deeply");
    const Die die = std::move(path.back().first);
    if (!die) {
      path.pop_back();
      continue;
    }
    path.back().first = dwarf.next_sibling(die);
    Index inside = path.back().second;
    Dwarf_Half tag = 0;
    dwarf.call(dwarf_tag, die.get(), &tag);
    if (tag == DW_TAG_inlined_subroutine) {
      InlinedCall& call = calls.emplace_back(read_call(dwarf, die));
      call.line_program = line_program;
      call.parent = std::exchange(inside, calls.size() - 1);
    }
    path.emplace_back(dwarf.first_child(die), inside);
  }
}

}  // namespace

std::vector<InlinedCall> read_inlined_calls(const DebugSections& debug) {
  std::vector<InlinedCall> calls;
  if (debug.at(".debug_info").empty()) return calls;
  const DwarfFile dwarf(debug);
  while (const Die unit = dwarf.next_unit()) read_unit(dwarf, unit, calls);
  return calls;
}

}  // namespace pcsample
