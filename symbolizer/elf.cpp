#include "symbolizer/elf.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "symbolizer/bytes.h"

namespace pcsample {
namespace {

template <typename T>
T* checked(T* result) {
  if (result == nullptr) throw Error(std::string("the cubin is damaged: ") + elf_errmsg(-1));
  return result;
}

Elf_Data* data_of(const ElfSection& section) {
  return checked(elf_getdata(section.handle, nullptr));
}

}  // namespace

std::string_view ElfSection::bytes() const {
  if (handle == nullptr) return {};
  const Elf_Data* contents = data_of(*this);
  if (contents->d_buf == nullptr) return {};
  return {static_cast<const char*>(contents->d_buf), contents->d_size};
}

// A record is a format, a kind and two bytes, which for this format are the size of what follows.
std::vector<ElfAttribute> attributes_in(const ElfSection& section) {
  constexpr uint64_t kSizedFormat = 4;
  std::vector<ElfAttribute> attributes;
  for (ByteReader records(section.bytes()); !records.empty();) {
    const uint64_t format = records.fixed(1);
    const auto kind = static_cast<uint8_t>(records.fixed(1));
    const uint64_t size = records.fixed(2);
    if (format == kSizedFormat) attributes.push_back({kind, records.take(size)});
  }
  return attributes;
}

ElfFile::ElfFile(std::string image) : image_(std::move(image)) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf_.reset(elf_memory(image_.data(), image_.size()));
  if (gelf_getehdr(elf_.get(), &header_) == nullptr || header_.e_machine != EM_CUDA) {
    throw Error("not a cubin; `cuobjdump -xelf all` extracts cubins from a program or library");
  }
  read_sections();
  read_symbols();
}

const ElfSection* ElfFile::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void ElfFile::read_sections() {
  size_t count = 0;
  size_t names = 0;
  if (elf_getshdrnum(elf_.get(), &count) != 0 || elf_getshdrstrndx(elf_.get(), &names) != 0 ||
      count == 0) {
    throw Error("the cubin is cut short or damaged: it has no section table");
  }
  sections_.resize(count);
  by_name_.reserve(count);
  for (size_t i = 1; i < count; ++i) {
    ElfSection& section = sections_[i];
    section.handle = checked(elf_getscn(elf_.get(), i));
    checked(gelf_getshdr(section.handle, &section.header));
    section.name = checked(elf_strptr(elf_.get(), names, section.header.sh_name));
    by_name_.emplace(section.name, &section);
  }
}

const ElfSection* ElfFile::find_type(uint32_t type) const {
  const auto found = std::ranges::find_if(
      sections_, [&](const ElfSection& section) { return section.header.sh_type == type; });
  return found == sections_.end() ? nullptr : &*found;
}

void ElfFile::read_symbols() {
  const ElfSection* table = find_type(SHT_SYMTAB);
  if (table == nullptr) throw Error("the cubin is damaged: it has no symbol table");
  const ElfSection* extension = find_type(SHT_SYMTAB_SHNDX);
  Elf_Data* entries = data_of(*table);
  Elf_Data* large_indexes = extension == nullptr ? nullptr : data_of(*extension);
  GElf_Sym entry;
  Elf32_Word large_index = 0;
  for (int i = 0; gelf_getsymshndx(entries, large_indexes, i, &entry, &large_index); ++i) {
    symbols_.push_back({checked(elf_strptr(elf_.get(), table->header.sh_link, entry.st_name)),
                        entry, entry.st_shndx == SHN_XINDEX ? large_index : entry.st_shndx});
  }
}

}  // namespace pcsample
