#include "symbolizer/cubin.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "symbolizer/bytes.h"
#include "symbolizer/elf.h"

namespace pcsample {
namespace {

constexpr uint32_t kAbsolute64Relocation = 2;
// A function's attributes that nvdisasm prints with its instructions.
constexpr uint8_t kBranchTargets = 0x34;
constexpr uint8_t kAnnotations = 0x55;

uint32_t architecture_of(const GElf_Ehdr& header) {
  switch (header.e_ident[EI_ABIVERSION]) {
    case 7:
      return header.e_flags & 0xff;
    case 8:
      return header.e_flags >> 8 & 0xff;
    default:
      return 0;
  }
}

bool holds_relocations(const GElf_Shdr& header) {
  return header.sh_type == SHT_REL || header.sh_type == SHT_RELA;
}

// Whether the section adds to the listing of the one that it refers to, or is too damaged to tell.
bool adds_to_listing(const ElfSection& section) try {
  if (holds_relocations(section.header)) return section.header.sh_size > 0;
  return section.name.starts_with(".nv.info.") &&
         std::ranges::any_of(attributes_in(section), [](const ElfAttribute& attribute) {
           return attribute.kind == kBranchTargets || attribute.kind == kAnnotations;
         });
} catch (const Error&) {
  return true;
}

std::vector<CodeSection> read_code(const ElfFile& elf, size_t image_bytes) {
  std::vector<CodeSection> code;
  std::unordered_map<uint32_t, size_t> position;
  for (uint32_t i = 0; i < elf.sections().size(); ++i) {
    const ElfSection& section = elf.sections()[i];
    if (!section.name.starts_with(kCodePrefix)) continue;
    position[i] = code.size();
    code.push_back({.name = std::string(section.name.substr(kCodePrefix.size())),
                    .index = i,
                    .instruction_count = section.bytes().size() / kInstructionBytes,
                    .file_offset = section.header.sh_offset});
  }
  size_t instructions = 0;
  for (const CodeSection& section : code) instructions += section.instruction_count;
  if (instructions > image_bytes / kInstructionBytes) {
    throw Error("the cubin is damaged: its code sections overlap");
  }
  for (uint32_t i = 0; i < elf.symbols().size(); ++i) {
    const auto& [name, entry, section_index] = elf.symbols()[i];
    const auto found = position.find(section_index);
    if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || found == position.end()) continue;
    CodeSection& section = code[found->second];
    section.symbol = i;
    // Routines are named `$CALLER$CALLEE` or `$__internal_N_$HELPER`.
    if (name.starts_with('$')) {
      const std::string_view callee = name.substr(name.find('$', 1) + 1);
      section.routines.push_back({std::string(callee), entry.st_value, entry.st_size});
    }
  }
  for (CodeSection& section : code) {
    std::ranges::stable_sort(section.routines, std::greater(), &Routine::size);
    section.stands_alone = true;
  }
  for (const ElfSection& section : elf.sections()) {
    const auto found = position.find(section.header.sh_info);
    if (found != position.end() && adds_to_listing(section))
      code[found->second].stands_alone = false;
  }
  return code;
}

void relocate(const ElfFile& elf, const ElfSection& relocations, std::string& target) {
  ByteReader entries(relocations.bytes());
  while (!entries.empty()) {
    const uint64_t offset = entries.fixed(8);
    const uint64_t info = entries.fixed(8);
    const bool explicit_addend = relocations.header.sh_type == SHT_RELA;
    uint64_t addend = explicit_addend ? entries.fixed(8) : 0;
    if (GELF_R_TYPE(info) != kAbsolute64Relocation) continue;
    if (!explicit_addend) addend = reader_at(target, offset).fixed(8);
    if (GELF_R_SYM(info) >= elf.symbols().size()) throw Error("a relocation has no symbol");
    const ElfSymbol& symbol = elf.symbols()[GELF_R_SYM(info)];
    put_fixed(target, offset, 8, (uint64_t{symbol.section} << 32) + symbol.entry.st_value + addend);
  }
}

// Names must match exactly: from sm_100 on there are `.nv.merc.` copies that describe other code.
void read_debug(const ElfFile& elf, DebugSections& debug) {
  const std::vector<ElfSection>& sections = elf.sections();
  for (auto& [name, contents] : debug) {
    if (const ElfSection* section = elf.find(name)) contents = section->bytes();
  }
  for (const ElfSection& section : sections) {
    const GElf_Shdr& header = section.header;
    if (!holds_relocations(header)) continue;
    if (header.sh_info >= sections.size()) throw Error("a relocation has no section");
    const auto target = debug.find(std::string(sections[header.sh_info].name));
    if (target != debug.end()) relocate(elf, section, target->second);
  }
}

}  // namespace

Cubin read_cubin(std::string_view image) {
  const ElfFile elf{std::string(image)};
  Cubin cubin{.code = read_code(elf, image.size()), .architecture = architecture_of(elf.header())};
  try {
    read_debug(elf, cubin.debug);
  } catch (const Error& error) {
    cubin.debug_problem = error.what();
  }
  return cubin;
}

}  // namespace pcsample
