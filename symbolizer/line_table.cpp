#include "symbolizer/line_table.h"

#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "symbolizer/bytes.h"
#include "symbolizer/dwarf_file.h"
#include "symbolizer/line_extensions.h"

namespace pcsample {
namespace {

// libdwarf reaches a line program only through a compile unit, and -lineinfo emits none.
DebugSections with_compile_units(std::string debug_line, std::span<const LineProgram> programs) {
  const std::string abbreviations = {
      1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_stmt_list, DW_FORM_data4, 0, 0, 0};
  std::string units;
  const auto append = [&](size_t width, uint64_t value) {
    units.append(width, '\0');
    put_fixed(units, units.size() - width, width, value);
  };
  for (const LineProgram& program : programs) {
    append(4, 13);  // the length of the rest
    append(2, 2);   // the DWARF version
    append(4, 0);   // where the abbreviations start
    append(1, 8);   // the size of an address
    append(1, 1);   // the abbreviation
    append(4, program.offset);
    append(1, 0);  // no more entries
  }
  DebugSections sections = {{".debug_abbrev", abbreviations}, {".debug_info", units}};
  sections[".debug_line"] = std::move(debug_line);
  return sections;
}

FileRange read_files(const DwarfFile& dwarf, Dwarf_Line_Context context,
                     std::vector<CompiledFile>& files) {
  Dwarf_Signed first = 0;
  Dwarf_Signed count = 0;
  Dwarf_Signed end = 0;
  dwarf.call(dwarf_srclines_files_indexes, context, &first, &count, &end);
  const FileRange range{static_cast<Index>(files.size()), static_cast<Index>(count)};
  for (Dwarf_Signed number = first; number < first + count; ++number) {
    const char* name = "";
    const char* folder = "";
    Dwarf_Unsigned folder_number = 0;
    Dwarf_Unsigned modified_s = 0;
    Dwarf_Unsigned size = 0;
    dwarf.call(dwarf_srclines_files_data_b, context, number, &name, &folder_number, &modified_s,
               &size, nullptr);
    if (folder_number != 0) {
      dwarf.call(dwarf_srclines_include_dir_data, context, folder_number, &folder);
    }
    files.push_back({std::filesystem::path(folder) / name, size, modified_s});
  }
  return range;
}

void add_row(LineEntry row, const Inlining& inlining, std::vector<LineEntry>& rows) {
  if (inlining.call_row != 0 && inlining.call_row <= rows.size()) {
    row.call_site = inlining.call_row - 1;
    row.callee = inlining.callee;
  }
  // From sm_90 on, ptxas repeats the first row of a __noinline__ function and numbers call sites as
  // if it had not.
  if (rows.empty() || rows.back() != row) rows.push_back(row);
}

void read_program(const DwarfFile& dwarf, const Die& unit, const LineProgram& program,
                  LineTable& table) {
  Dwarf_Unsigned version = 0;
  Dwarf_Small table_count = 0;
  Dwarf_Line_Context context = nullptr;
  if (!dwarf.call(dwarf_srclines_b, unit.get(), &version, &table_count, &context)) return;
  const DwarfHandle<Dwarf_Line_Context, dwarf_srclines_dealloc_b> owner(context);
  Dwarf_Line* lines = nullptr;
  Dwarf_Signed count = 0;
  dwarf.call(dwarf_srclines_from_linecontext, context, &lines, &count);
  if (count != std::ssize(program.rows)) throw Error("a line program is ambiguous");

  const FileRange files = read_files(dwarf, context, table.files);
  std::vector<LineEntry> rows;
  for (Dwarf_Signed i = 0; i < count; ++i) {
    Dwarf_Addr address = 0;
    Dwarf_Unsigned file = 0;
    Dwarf_Unsigned line = 0;
    Dwarf_Bool ends_sequence = 0;
    dwarf.call(dwarf_lineaddr, lines[i], &address);
    dwarf.call(dwarf_line_srcfileno, lines[i], &file);
    dwarf.call(dwarf_lineno, lines[i], &line);
    dwarf.call(dwarf_lineendsequence, lines[i], &ends_sequence);
    if (ends_sequence == 0) {
      add_row({offset_of(address), files.find(file), static_cast<uint32_t>(line)}, program.rows[i],
              rows);
    } else {
      table.sequences.emplace(
          section_of(address),
          LineSequence{program.offset, files, std::exchange(rows, {}), offset_of(address)});
    }
  }
}

}  // namespace

LineTable read_line_table(const DebugSections& debug) {
  LineTable table;
  std::string debug_line = debug.at(".debug_line");
  const std::vector<LineProgram> programs =
      extract_line_extensions(debug_line, debug.at(".debug_str"));
  if (programs.empty()) return table;
  const DwarfFile dwarf(with_compile_units(std::move(debug_line), programs));
  for (const LineProgram& program : programs)
    read_program(dwarf, dwarf.next_unit(), program, table);
  return table;
}

}  // namespace pcsample
