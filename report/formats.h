// The renderers that write_report chooses among.
#pragma once

#include <ostream>
#include <span>

#include "analysis/causes/explanation.h"
#include "report/report.h"
#include "report/table.h"

namespace pcsample {

// Raised only when a field is removed or changes its meaning.
inline constexpr int kJsonVersion = 1;

void write_text_report(std::ostream& out, const Analysis& analysis, const Table& ranking,
                       bool of_samples, std::span<const Advice> advice, const Terminal& terminal);
void write_json_report(std::ostream& out, const Analysis& analysis, const Table& ranking,
                       std::span<const Advice> advice);
void write_html_report(std::ostream& out, const Analysis& analysis);

// Other profilers' formats, described in docs/exports.md.
void write_pprof(std::ostream& out, const Analysis& analysis);
void write_folded(std::ostream& out, const Analysis& analysis);
void write_callgrind(std::ostream& out, const Analysis& analysis);
void write_chrome_trace(std::ostream& out, const Analysis& analysis);

}  // namespace pcsample
