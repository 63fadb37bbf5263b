#include "report/report.h"

#include <optional>

#include "analysis/causes/explainer.h"
#include "report/formats.h"
#include "report/rankings.h"

namespace pcsample {
namespace {

constexpr size_t kAdviceInText = 3;
constexpr size_t kAdviceInJson = 20;

}  // namespace

void write_report(std::ostream& out, const Analysis& original, const ReportOptions& options) {
  std::optional<Analysis> recharged;
  if (options.format != Format::kHtml && (options.charging.caused || options.charging.inclusive)) {
    recharged.emplace(recharge(original, options.charging));
  }
  const Analysis& analysis = recharged ? *recharged : original;
  const Table ranking = ranking_table(analysis, options.by, options.top);
  switch (options.format) {
    case Format::kText:
      return write_text_report(out, analysis, ranking,
                               Explainer(original).top_advice(kAdviceInText), options.terminal);
    case Format::kCsv:
      return write_csv(out, ranking);
    case Format::kJson:
      return write_json_report(out, analysis, ranking,
                               Explainer(original).top_advice(kAdviceInJson));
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
