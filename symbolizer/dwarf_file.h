// libdwarf over sections in memory. Hides how its releases differ, and turns failures into Error.
#pragma once

#include <dwarf.h>
#include <libdwarf.h>

#include <memory>
#include <type_traits>

#include "symbolizer/cubin.h"

namespace pcsample {

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};

template <typename Handle, auto Release>
using DwarfHandle = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using Die = DwarfHandle<Dwarf_Die, dwarf_dealloc_die>;

// Must outlive the handles that come from it.
class DwarfFile {
 public:
  explicit DwarfFile(const DebugSections& sections);
  ~DwarfFile();

  Dwarf_Debug get() const;

  // Calls a libdwarf function, adding its last argument. False means "no entry".
  template <typename Function, typename... Arguments>
  bool call(Function function, Arguments... arguments) const {
    Dwarf_Error error = nullptr;
    const int result = function(arguments..., &error);
    if (result == DW_DLV_ERROR) fail(error);
    return result == DW_DLV_OK;
  }

  // The root of the next compile unit, or null after the last.
  Die next_unit() const;

  // Null if there is none.
  Die first_child(const Die& die) const;
  Die next_sibling(const Die& die) const;

 private:
  [[noreturn]] void fail(Dwarf_Error error) const;

  struct Object;
  std::unique_ptr<Object> object_;
};

}  // namespace pcsample
