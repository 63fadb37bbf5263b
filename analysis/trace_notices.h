// What a reader has to know about a trace, and about samples beside one.
#pragma once

#include "analysis/analysis.h"

namespace pcsample {

// Gives each kernel its traced time, and adds the notices. None of them is a loss.
void relate_to_trace(Analysis& analysis);

// For a profile that does not list every operation.
std::string describe_unlisted(const TraceSummary& trace);

}  // namespace pcsample
