// Takes the text of an instruction apart. Any text is accepted.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/causes/work.h"

namespace pcsample {

// Refers to the text, such as `@!P0 LDG.E.64 R2, [R4.64] (*"note"*)`.
struct Operation {
  std::string_view guard;     // "!P0"
  std::string_view mnemonic;  // "LDG.E.64"
  std::string_view opcode;    // "LDG"
  std::string_view operands;  // "R2, [R4.64]"
  std::string_view note;      // what nvdisasm adds, without its brackets and quotes
  Work work = Work::kOther;

  bool has(std::string_view modifier) const;

  // For a load or store, what one thread moves.
  uint32_t access_bytes() const;
  // What is between the last pair of square brackets: "R4.64".
  std::string_view address() const;
};

Operation parse_operation(std::string_view sass);

// The value of `0x1f` or `-0x1f`, if `text` is just that and has at most 32 bits.
std::optional<int64_t> parse_immediate(std::string_view text);

}  // namespace pcsample
