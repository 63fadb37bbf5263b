// The sections and symbols of a cubin, as libelf reads them.
#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pcsample {

struct ElfSection {
  std::string_view name;
  GElf_Shdr header{};
  Elf_Scn* handle = nullptr;

  // Empty for a section that takes no room in the file, such as shared memory. Throws Error if the
  // contents lie outside the image.
  std::string_view bytes() const;
};

// A record of an `.nv.info` section.
struct ElfAttribute {
  uint8_t kind = 0;
  std::string_view value;
};

// Those that have a value of their own size. Throws Error if one runs past the end.
std::vector<ElfAttribute> attributes_in(const ElfSection& section);

struct ElfSymbol {
  std::string_view name;
  GElf_Sym entry{};
  uint32_t section = 0;  // st_shndx, or the larger index that it stands for; may be out of range
};

// Names and bytes stay valid as long as this does. For one thread at a time.
class ElfFile {
 public:
  // Throws Error if `image` is not a cubin, or its section or symbol table is damaged.
  explicit ElfFile(std::string image);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  const GElf_Ehdr& header() const { return header_; }
  // In the order of the file's tables, so that its indexes apply.
  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<ElfSymbol>& symbols() const { return symbols_; }

  // The first section of exactly this name, or null. Takes constant time.
  const ElfSection* find(std::string_view name) const;

 private:
  void read_sections();
  void read_symbols();
  const ElfSection* find_type(uint32_t type) const;

  std::string image_;  // libelf wants memory that it may write to
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
  std::vector<ElfSection> sections_;
  std::unordered_map<std::string_view, const ElfSection*> by_name_;
  std::vector<ElfSymbol> symbols_;
};

}  // namespace pcsample
