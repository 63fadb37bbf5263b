#include "symbolizer/dwarf_file.h"

#include <string>
#include <vector>

#include "base/error.h"

namespace pcsample {
namespace {

struct Section {
  std::string name;
  std::string bytes;
};
using Sections = std::vector<Section>;

Sections& sections_of(void* object) { return *static_cast<Sections*>(object); }

// Releases are numbered by date up to 2021; 0.1.0 then changed this part of the interface.
#ifdef DW_LIBDWARF_VERSION_MAJOR
using Interface = Dwarf_Obj_Access_Interface_a;
using Methods = Dwarf_Obj_Access_Methods_a;
using SectionInfo = Dwarf_Obj_Access_Section_a;

void describe(const Section& section, SectionInfo& info) {
  info = {.as_name = section.name.c_str(), .as_size = section.bytes.size()};
}

void finish(Dwarf_Debug debug) { dwarf_object_finish(debug); }

Dwarf_Small byte_order(void*) { return DW_END_little; }

Dwarf_Unsigned total_size(void* object) {
  // libdwarf checks sizes against that of a file, which would have headers too.
  Dwarf_Unsigned size = 4096;
  for (const Section& section : sections_of(object)) size += section.bytes.size();
  return size;
}
#else
using Interface = Dwarf_Obj_Access_Interface;
using Methods = Dwarf_Obj_Access_Methods;
using SectionInfo = Dwarf_Obj_Access_Section;

void describe(const Section& section, SectionInfo& info) {
  info = {.size = section.bytes.size(), .name = section.name.c_str()};
}

void finish(Dwarf_Debug debug) { dwarf_object_finish(debug, nullptr); }

Dwarf_Endianness byte_order(void*) { return DW_OBJECT_LSB; }
#endif

// The index type differs between releases, hence `auto`.
const Methods kMethods = {
    [](void* object, auto index, SectionInfo* info, int*) {
      describe(sections_of(object)[index], *info);
      return DW_DLV_OK;
    },
    byte_order,
    [](void*) -> Dwarf_Small { return 4; },  // of an offset
    [](void*) -> Dwarf_Small { return 8; },  // of an address
#ifdef DW_LIBDWARF_VERSION_MAJOR
    total_size,
#endif
    [](void* object) -> Dwarf_Unsigned { return sections_of(object).size(); },
    [](void* object, auto index, Dwarf_Small** bytes, int*) {
      *bytes = reinterpret_cast<Dwarf_Small*>(sections_of(object)[index].bytes.data());
      return DW_DLV_OK;
    },
};

}  // namespace

struct DwarfFile::Object {
  Sections sections{1};  // section 0 is empty, as in ELF
  Interface interface = {&sections, &kMethods};
  DwarfHandle<Dwarf_Debug, finish> debug;
};

DwarfFile::DwarfFile(const DebugSections& sections) : object_(std::make_unique<Object>()) {
  for (const auto& [name, bytes] : sections) {
    if (!bytes.empty()) object_->sections.push_back({name, bytes});
  }
  Dwarf_Debug debug = nullptr;
  if (!call(dwarf_object_init_b, &object_->interface, nullptr, nullptr, DW_GROUPNUMBER_ANY,
            &debug)) {
    throw Error("there are no debug sections");
  }
  object_->debug.reset(debug);
}

DwarfFile::~DwarfFile() = default;

Dwarf_Debug DwarfFile::get() const { return object_->debug.get(); }

void DwarfFile::fail(Dwarf_Error error) const {
  const std::string message = dwarf_errmsg(error);
  dwarf_dealloc_error(get(), error);
  throw Error(message);
}

Die DwarfFile::next_unit() const {
  Dwarf_Unsigned next_offset = 0;
  const bool found = call(dwarf_next_cu_header_d, get(), true, nullptr, nullptr, nullptr, nullptr,
                          nullptr, nullptr, nullptr, nullptr, &next_offset, nullptr);
  return found ? next_sibling(nullptr) : nullptr;
}

Die DwarfFile::first_child(const Die& die) const {
  Dwarf_Die child = nullptr;
  return Die(call(dwarf_child, die.get(), &child) ? child : nullptr);
}

Die DwarfFile::next_sibling(const Die& die) const {
  Dwarf_Die sibling = nullptr;
  return Die(call(dwarf_siblingof_b, get(), die.get(), true, &sibling) ? sibling : nullptr);
}

}  // namespace pcsample
