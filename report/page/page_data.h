// The data that the page's script reads: an index, a block for each kernel and one for each source
// file, so that opening a kernel unpacks only what it shows. web/data.ts has their types.
#pragma once

#include <ostream>

#include "analysis/analysis.h"
#include "analysis/causes/explainer.h"
#include "report/sources.h"

namespace pcsample {

void write_page_data(std::ostream& out, const Analysis& analysis, const Explainer& explainer,
                     Sources& sources);

}  // namespace pcsample
