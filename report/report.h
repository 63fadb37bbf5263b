// Renders analyses and code listings. Text from a profile is never trusted: no format lets it act
// as a terminal escape, a spreadsheet formula or markup.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>

#include "analysis/analysis.h"
#include "analysis/charging.h"
#include "analysis/paired_runs.h"
#include "store/code.h"

namespace pcsample {

enum class Format : uint8_t {
  kText,
  kCsv,
  kJson,
  kHtml,
  kPprof,
  kFolded,
  kCallgrind,
  kChromeTrace
};

// What a report's rows are. Those from kDuration on come from a trace.
enum class By : uint8_t {
  kKernel,
  kFunction,
  kLine,
  kInstruction,
  kStall,
  kRank,
  kDuration,
  kLaunch,
  kStream,
  kRange,
  kDevice
};

// Where text is shown.
struct Terminal {
  size_t width = 100;  // in columns; 0 means no limit, for files and pipes
  bool colour = false;
};

struct ReportOptions {
  Format format = Format::kText;
  By by = By::kKernel;  // HTML and other profilers' formats ignore this and `top`
  size_t top = 0;       // 0 means all rows
  Terminal terminal;
  Charging charging;  // HTML has every way, and ignores this
};

// The files that a run left, each quoted as for a shell.
struct Outputs {
  std::string profile;
  std::string html;   // empty if none was written
  std::string merge;  // for one of several ranks: the command that merges their profiles
};

// At most a screenful, for after a run.
void write_summary(std::ostream& out, const Analysis& analysis, const Outputs& outputs,
                   const Terminal& terminal);

void write_report(std::ostream& out, const Analysis& analysis, const ReportOptions& options);

// What the profile lacks; nothing if it is complete. Not every format can say this.
void write_losses(std::ostream& out, const Analysis& analysis, const Terminal& terminal);

// Every instruction with its SASS and source line. Throws Error for HTML.
void write_listing(std::ostream& out, const Code& code, Format format, const Terminal& terminal);

// As JSON, or else as text.
void write_measurements(std::ostream& out, std::span<const MeasuredOverhead> rows, Format format,
                        const Terminal& terminal);

}  // namespace pcsample
