#include "report/report.h"

#include "report/formats.h"
#include "report/rankings.h"

namespace pcsample {

void write_report(std::ostream& out, const Analysis& analysis, const ReportOptions& options) {
  const Table ranking = ranking_table(analysis, options.by, options.top);
  switch (options.format) {
    case Format::kText:
      return write_text_report(out, analysis, ranking, options.terminal);
    case Format::kCsv:
      return write_csv(out, ranking);
    case Format::kJson:
      return write_json_report(out, analysis, ranking);
    case Format::kHtml:
      return write_html_report(out, analysis);
    case Format::kPprof:
      return write_pprof(out, analysis);
    case Format::kFolded:
      return write_folded(out, analysis);
    case Format::kCallgrind:
      return write_callgrind(out, analysis);
  }
}

}  // namespace pcsample
