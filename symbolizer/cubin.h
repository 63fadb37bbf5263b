// What the symbolizer needs of a cubin: its code sections, their symbols, and its debug sections.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/code.h"

namespace pcsample {

inline constexpr std::string_view kCodePrefix = ".text.";

// A callee or compiler helper that lies inside its caller's section.
struct Routine {
  std::string mangled_name;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct CodeSection {
  std::string name;     // without `.text.`
  uint32_t index = 0;   // in the section table
  uint32_t symbol = 0;  // the index of a function symbol in it, or 0
  size_t instruction_count = 0;
  std::vector<Routine> routines;  // each before those that it contains
  uint64_t file_offset = 0;
  // nvdisasm needs no more than its bytes: it has no relocations, jump tables or annotations.
  bool stands_alone = false;
};

// The elements of `instructions`, one for each of a section, in the byte range [begin, end).
template <typename T>
std::span<T> instructions_in(std::vector<T>& instructions, uint64_t begin, uint64_t end) {
  const uint64_t last = std::min<uint64_t>(end / kInstructionBytes, instructions.size());
  const uint64_t first = std::min(begin / kInstructionBytes, last);
  return std::span(instructions).subspan(first, last - first);
}

// Every code section starts at address 0, so debug sections are relocated to addresses that hold
// the section's index too. Index 0 marks code that the linker dropped.
inline uint32_t section_of(uint64_t address) { return address >> 32; }
inline uint32_t offset_of(uint64_t address) { return static_cast<uint32_t>(address); }

// Contents by name, such as `.debug_line`.
using DebugSections = std::map<std::string, std::string>;

struct Cubin {
  std::vector<CodeSection> code;
  // Those that lines and inline stacks need; absent ones are empty.
  DebugSections debug = {
      {".debug_line", {}}, {".debug_str", {}}, {".debug_info", {}}, {".debug_abbrev", {}}};
  std::string debug_problem;  // why `debug` cannot be used, if it cannot
  uint32_t architecture = 0;  // 90 for sm_90; 0 if it is not known
};

// Throws Error if `image` is not a cubin, or its section or symbol table is damaged.
Cubin read_cubin(std::string_view image);

}  // namespace pcsample
