// How a register differs from one thread of a warp to the next, and what instructions make of that.
// Neighbouring threads are taken to differ by 1 in threadIdx.x, and in nothing else.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/causes/sass.h"

namespace pcsample {

struct LaneValue {
  enum class Kind : uint8_t {
    kUnknown,
    kConstant,  // `number` in every thread
    kStep,      // each thread has `number` more than the one before
    kScaled,    // likewise, by a multiple of some value that is known only at run time
  };

  Kind kind = Kind::kUnknown;
  int32_t number = 0;

  bool operator==(const LaneValue&) const = default;

  bool step_known() const { return kind == Kind::kConstant || kind == Kind::kStep; }
  int64_t step() const { return kind == Kind::kStep ? number : 0; }
  bool uniform() const { return step_known() && step() == 0; }
};

// A warp's ordinary registers, and then its uniform ones. All are unknown at first.
class Registers {
 public:
  static constexpr size_t kOrdinary = 256;
  static constexpr size_t kCount = kOrdinary + 128;
  using Set = std::bitset<kCount>;

  // Returns the registers that the instruction may have written.
  Set run(const Operation& operation);
  void forget(const Set& registers);
  // Keeps only what holds of `other` too. Returns whether that changed anything.
  bool merge(const Registers& other);

  // Of the instruction's memory operand, in bytes.
  LaneValue address(const Operation& operation) const;

 private:
  LaneValue read(std::string_view operand) const;
  LaneValue result(const Operation& operation, const std::vector<std::string_view>& sources) const;

  std::array<LaneValue, kCount> values_{};
};

}  // namespace pcsample
