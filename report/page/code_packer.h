// Numbers one kernel's instructions and lines for the page, and packs what they are.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/analysis.h"
#include "report/page/packed.h"

namespace pcsample {

// As Sources::excerpt.
using Excerpts = std::function<std::string(Index file, uint32_t line)>;

class CodePacker {
 public:
  // Lists every instruction of `function`, and each of `rows` that lies past or between them.
  CodePacker(const Code& code, const Function& function, const Rows<InstructionRow>& rows,
             const Excerpts& excerpts);

  size_t instruction_number(uint32_t offset) const;
  size_t place_number(const Place& place);

  // Of the places numbered so far.
  const std::set<Index>& files() const { return files_; }

  // Adds `instructions`, `stacks`, `frames` and `places`, as numbered so far.
  void add_to(Json& block) const;

 private:
  size_t stack_number(const Instruction& instruction);
  int64_t frame_number(Index innermost);

  const Code& code_;
  const Excerpts& excerpts_;
  std::vector<uint32_t> offsets_;
  std::set<Index> files_;
  // Steps between offsets are nearly all alike, and so take no room.
  Packed instructions_{"step", "sass", "stack"};
  Packed stacks_{"places", "frame", "routine"};
  Packed places_{"file", "line", "label"};
  Packed frames_{"label", "inlined", "text", "caller"};
  std::map<std::tuple<Index, Index, std::string_view>, size_t> stack_numbers_;
  std::map<Place, size_t> place_numbers_;
  std::map<Index, int64_t> frame_numbers_{{kNone, or_none(kNone)}};
};

}  // namespace pcsample
