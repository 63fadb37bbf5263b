#include "symbolizer/cubin.h"

#include <gelf.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "base/error.h"
#include "symbolizer/bytes.h"

namespace pcsample {
namespace {

constexpr uint32_t kAbsolute64Relocation = 2;

template <typename T>
T* checked(T* result) {
  if (result == nullptr) throw Error(std::string("the cubin is damaged: ") + elf_errmsg(-1));
  return result;
}

struct Section {
  std::string_view name;
  GElf_Shdr header;
  Elf_Scn* handle;

  Elf_Data* data() const { return checked(elf_getdata(handle, nullptr)); }

  std::string_view bytes() const {
    const Elf_Data* contents = data();
    if (contents->d_buf == nullptr) return {};
    return {static_cast<const char*>(contents->d_buf), contents->d_size};
  }
};

struct Symbol {
  std::string_view name;
  GElf_Sym entry;
  uint32_t section;
};

class ElfFile {
 public:
  explicit ElfFile(std::string_view image) : image_(image) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    elf_.reset(elf_memory(image_.data(), image_.size()));
    GElf_Ehdr header;
    if (gelf_getehdr(elf_.get(), &header) == nullptr || header.e_machine != EM_CUDA) {
      throw Error("not a cubin; `cuobjdump -xelf all` extracts cubins from a program or library");
    }
    read_sections();
    read_symbols();
  }

  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Symbol>& symbols() const { return symbols_; }

 private:
  void read_sections() {
    size_t count = 0;
    size_t names = 0;
    if (elf_getshdrnum(elf_.get(), &count) != 0 || elf_getshdrstrndx(elf_.get(), &names) != 0 ||
        count == 0) {
      throw Error("the cubin is cut short or damaged: it has no section table");
    }
    sections_.resize(count);
    for (size_t i = 1; i < count; ++i) {
      Section& section = sections_[i];
      section.handle = checked(elf_getscn(elf_.get(), i));
      checked(gelf_getshdr(section.handle, &section.header));
      section.name = checked(elf_strptr(elf_.get(), names, section.header.sh_name));
    }
  }

  const Section* find(uint32_t type) const {
    const auto found = std::ranges::find_if(
        sections_, [&](const Section& section) { return section.header.sh_type == type; });
    return found == sections_.end() ? nullptr : &*found;
  }

  void read_symbols() {
    const Section* table = find(SHT_SYMTAB);
    if (table == nullptr) throw Error("the cubin is damaged: it has no symbol table");
    const Section* extension = find(SHT_SYMTAB_SHNDX);
    Elf_Data* entries = table->data();
    Elf_Data* large_indexes = extension == nullptr ? nullptr : extension->data();
    GElf_Sym entry;
    Elf32_Word large_index = 0;
    for (int i = 0; gelf_getsymshndx(entries, large_indexes, i, &entry, &large_index); ++i) {
      symbols_.push_back({checked(elf_strptr(elf_.get(), table->header.sh_link, entry.st_name)),
                          entry, entry.st_shndx == SHN_XINDEX ? large_index : entry.st_shndx});
    }
  }

  std::string image_;  // libelf wants memory that it may write to
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
};

std::vector<CodeSection> read_code(const ElfFile& elf) {
  std::vector<CodeSection> code;
  std::unordered_map<uint32_t, size_t> position;
  for (uint32_t i = 0; i < elf.sections().size(); ++i) {
    const Section& section = elf.sections()[i];
    if (!section.name.starts_with(kCodePrefix)) continue;
    position[i] = code.size();
    code.push_back({.name = std::string(section.name.substr(kCodePrefix.size())),
                    .index = i,
                    .instruction_count = section.bytes().size() / kInstructionBytes});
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
  }
  return code;
}

void relocate(const ElfFile& elf, const Section& relocations, std::string& target) {
  ByteReader entries(relocations.bytes());
  while (!entries.empty()) {
    const uint64_t offset = entries.fixed(8);
    const uint64_t info = entries.fixed(8);
    const bool explicit_addend = relocations.header.sh_type == SHT_RELA;
    uint64_t addend = explicit_addend ? entries.fixed(8) : 0;
    if (GELF_R_TYPE(info) != kAbsolute64Relocation) continue;
    if (!explicit_addend) addend = reader_at(target, offset).fixed(8);
    if (GELF_R_SYM(info) >= elf.symbols().size()) throw Error("a relocation has no symbol");
    const Symbol& symbol = elf.symbols()[GELF_R_SYM(info)];
    put_fixed(target, offset, 8, (uint64_t{symbol.section} << 32) + symbol.entry.st_value + addend);
  }
}

// Names must match exactly: from sm_100 on there are `.nv.merc.` copies that describe other code.
void read_debug(const ElfFile& elf, DebugSections& debug) {
  const std::vector<Section>& sections = elf.sections();
  for (const Section& section : sections) {
    const auto wanted = debug.find(std::string(section.name));
    if (wanted != debug.end()) wanted->second = section.bytes();
  }
  for (const Section& section : sections) {
    const GElf_Shdr& header = section.header;
    if (header.sh_type != SHT_REL && header.sh_type != SHT_RELA) continue;
    if (header.sh_info >= sections.size()) throw Error("a relocation has no section");
    const auto target = debug.find(std::string(sections[header.sh_info].name));
    if (target != debug.end()) relocate(elf, section, target->second);
  }
}

}  // namespace

Cubin read_cubin(std::string_view image) {
  const ElfFile elf(image);
  Cubin cubin{
      read_code(elf),
      {{".debug_line", {}}, {".debug_str", {}}, {".debug_info", {}}, {".debug_abbrev", {}}}};
  try {
    read_debug(elf, cubin.debug);
  } catch (const Error& error) {
    cubin.debug_problem = error.what();
  }
  return cubin;
}

}  // namespace pcsample
