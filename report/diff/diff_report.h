// Renders a diff as text, JSON or HTML.
#pragma once

#include <optional>
#include <ostream>
#include <string>

#include "analysis/diff/gate.h"
#include "report/report.h"
#include "report/sources.h"

namespace pcsample {

struct DiffReport {
  const Diff& diff;
  Both<std::string> paths;  // of the profiles
  Both<Sources*> sources;
  std::optional<Gate> gate;
  size_t top = 0;  // the most rows of a ranking; 0 means all

  size_t shown(size_t rows) const { return top == 0 ? rows : std::min(top, rows); }
};

void write_diff_text(std::ostream& out, const DiffReport& report, const Terminal& terminal);
void write_diff_json(std::ostream& out, const DiffReport& report);
void write_diff_html(std::ostream& out, const DiffReport& report);

// Only the losses and the gate's verdict, for a log when the diff itself goes elsewhere.
void write_diff_verdict(std::ostream& out, const DiffReport& report, const Terminal& terminal);

}  // namespace pcsample
