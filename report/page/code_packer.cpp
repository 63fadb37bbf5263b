#include "report/page/code_packer.h"

#include <algorithm>
#include <utility>

#include "report/words.h"

namespace pcsample {

CodePacker::CodePacker(const Code& code, const Function& function, const Rows<InstructionRow>& rows,
                       const Excerpts& excerpts)
    : code_(code), excerpts_(excerpts), offsets_(function.instructions.size()) {
  for (uint32_t i = 0; i < offsets_.size(); ++i) offsets_[i] = i * kInstructionBytes;
  for (const InstructionRow& row : rows) {
    if (row.offset % kInstructionBytes != 0 ||
        row.offset / kInstructionBytes >= function.instructions.size()) {
      offsets_.push_back(row.offset);
    }
  }
  if (offsets_.size() > function.instructions.size()) std::ranges::sort(offsets_);
  for (uint32_t previous = 0; const uint32_t offset : offsets_) {
    const Instruction& instruction = instruction_at(function, offset);
    instructions_.add(offset - std::exchange(previous, offset), instruction.sass,
                      stack_number(instruction));
  }
}

size_t CodePacker::instruction_number(uint32_t offset) const {
  return std::ranges::lower_bound(offsets_, offset) - offsets_.begin();
}

size_t CodePacker::place_number(const Place& place) {
  const auto [known, added] = place_numbers_.try_emplace(place);
  if (!added) return known->second;
  if (place.file != kNone) files_.insert(place.file);
  return known->second = places_.add(or_none(place.file), place.line, place_label(code_, place));
}

void CodePacker::add_to(Json& block) const {
  block.set("instructions", instructions_.json());
  block.set("stacks", stacks_.json());
  block.set("frames", frames_.json());
  block.set("places", places_.json());
}

size_t CodePacker::stack_number(const Instruction& instruction) {
  const auto [known, added] =
      stack_numbers_.try_emplace({instruction.frame, instruction.user_frame, instruction.routine});
  if (!added) return known->second;
  std::vector<size_t> places;
  for (const Place& place : places_through(code_, instruction)) {
    places.push_back(place_number(place));
  }
  return known->second = stacks_.add(places, frame_number(instruction.frame), instruction.routine);
}

// A frame brings its own text, so that library headers need not be in the page.
int64_t CodePacker::frame_number(Index innermost) {
  std::vector<Index> unknown;
  for (Index at = innermost; !frame_numbers_.contains(at); at = code_.frames[at].caller) {
    unknown.push_back(at);
  }
  for (; !unknown.empty(); unknown.pop_back()) {
    const Frame& frame = code_.frames[unknown.back()];
    frame_numbers_[unknown.back()] = static_cast<int64_t>(
        frames_.add(place_label(code_, {frame.file, frame.line}), frame.function,
                    excerpts_(frame.file, frame.line), frame_numbers_.at(frame.caller)));
  }
  return frame_numbers_.at(innermost);
}

}  // namespace pcsample
