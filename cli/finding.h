// One line of `pcsample doctor`'s verdict.
#pragma once

#include <string>

namespace pcsample {

struct Finding {
  // A doubt is what may keep sampling from working. Only the trial can tell.
  enum class State : char { kSound = '+', kDoubt = '?', kFault = '!' };

  State state = State::kSound;
  std::string topic;
  std::string text;  // with the remedy, unless it is sound
};

}  // namespace pcsample
