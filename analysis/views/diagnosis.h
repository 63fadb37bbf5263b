// What one line mostly waits for, and which of its kernel's advice is about that.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/causes/explanation.h"

namespace pcsample {

// Each part is given only if it accounts for half of the line's main stall.
struct Diagnosis {
  struct Cause {
    Place place;
    Work work = Work::kOther;
  };
  std::optional<Cause> cause;
  std::string_view remedy;  // the first sentence of that advice's
};

// `explanation` is of the line's kernel.
Diagnosis diagnose(const Code& code, const Explanation& explanation, const LineRow& line);

}  // namespace pcsample
