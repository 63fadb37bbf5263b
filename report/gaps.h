// Says why lines, source text or SASS are missing. None of these changes any count.
#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.h"

namespace pcsample {

// Each is empty if nothing is missing or in doubt.
std::string source_gap(const SourceFile& file);
std::string line_gap(const Function& function);
std::string sass_gap(const Function& function);

// One message for each distinct reason that functions lack lines or SASS.
std::vector<std::string> function_gaps(const Code& code);

// The health's notices, then the gaps in functions and in the files that samples are charged to.
std::vector<Notice> all_notices(const Analysis& analysis);

}  // namespace pcsample
