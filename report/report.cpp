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

void write_report(std::ostream& out, const Analysis& analysis, const ReportOptions& options) {
  std::optional<Analysis> recharged;
  if (options.format != Format::kHtml && (options.charging.caused || options.charging.inclusive)) {
    recharged.emplace(recharge(analysis, options.charging));
  }
  const Analysis& charged = recharged ? *recharged : analysis;
  const Table ranking = ranking_table(charged, options.by, options.top);
  switch (options.format) {
    case Format::kText: {
      const bool of_samples = options.by < By::kDuration;
      const std::vector<Advice> advice =
          of_samples ? Explainer(analysis).top_advice(kAdviceInText) : std::vector<Advice>();
      return write_text_report(out, charged, ranking, of_samples, advice, options.terminal);
    }
    case Format::kCsv:
      return write_csv(out, ranking);
    case Format::kJson:
      return write_json_report(out, charged, ranking,
                               Explainer(analysis).top_advice(kAdviceInJson));
    case Format::kHtml:
      return write_html_report(out, charged);
    case Format::kPprof:
      return write_pprof(out, charged);
    case Format::kFolded:
      return write_folded(out, charged);
    case Format::kCallgrind:
      return write_callgrind(out, charged);
    case Format::kChromeTrace:
      return write_chrome_trace(out, charged);
  }
}

}  // namespace pcsample
