#include "symbolizer/redaction.h"

#include <set>

#include "base/error.h"
#include "symbolizer/cubin.h"
#include "symbolizer/elf.h"

namespace pcsample {
namespace {

bool is_needed_later(const ElfSection& section) {
  const std::string_view name = section.name;
  static const std::set<uint32_t> tables = {SHT_SYMTAB, SHT_SYMTAB_SHNDX, SHT_STRTAB,
                                            SHT_REL,    SHT_RELA,         SHT_NOTE};
  return tables.contains(section.header.sh_type) || name.starts_with(kCodePrefix) ||
         name.starts_with(".nv.info") || name == ".nv.callgraph" || name == ".nv.compat" ||
         name == ".debug_line" || name == ".debug_str";
}

}  // namespace

std::string without_source_text(std::string_view image) try {
  std::string blanked(image);
  const ElfFile elf(blanked);
  for (const ElfSection& section : elf.sections()) {
    const size_t size = section.bytes().size();
    if (size > 0) blanked.replace(section.header.sh_offset, size, size, '\0');
  }
  // Afterwards, because from sm_100 on two sections can share their bytes.
  for (const ElfSection& section : elf.sections()) {
    const std::string_view bytes = section.bytes();
    if (bytes.empty() || !is_needed_later(section)) continue;
    blanked.replace(section.header.sh_offset, bytes.size(), bytes);
  }
  return blanked;
} catch (const Error&) {
  return {};
}

}  // namespace pcsample
