// The columns of each ranking.
#pragma once

#include "analysis/analysis.h"
#include "report/report.h"
#include "report/table.h"

namespace pcsample {

// The first `top` rows, or all of them for 0. Refers to `analysis`, which must outlive it.
Table ranking_table(const Analysis& analysis, By by, size_t top);

}  // namespace pcsample
