// The paragraphs that the summary, the text report and annotations share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/causes/explanation.h"
#include "report/screen.h"
#include "report/text.h"

namespace pcsample {

// The notices of one level, and past `most` of them, how many more there are.
void show_notices(Screen& screen, std::vector<Notice> notices, Notice::Level level,
                  size_t most = kUnlimited);

void show_advice(Screen& screen, const Code& code, std::span<const Advice> ranked);

// The command that samples the kernel finely, unless it was.
void show_sharper(Screen& screen, const Analysis& analysis, Index kernel);

}  // namespace pcsample
