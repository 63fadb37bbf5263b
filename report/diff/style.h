// The text of style.css, which the build embeds.
#pragma once

namespace pcsample {

extern const char* const kDiffStyle;

}  // namespace pcsample
