// The HTML report: one file that holds its styles, script and data, and may request nothing.
#include "report/formats.h"
#include "report/page/assets.h"
#include "report/page/document.h"
#include "report/page/markup.h"
#include "report/page/overview.h"
#include "report/page/page_data.h"
#include "report/sources.h"
#include "report/text.h"

namespace pcsample {
namespace {

// Styles may be inline because bars carry their widths, and a style can fetch nothing here.
constexpr std::string_view kOpening = R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{} · pcsample</title>
<style>{}</style>
<body>
<header class=masthead><a class=brand href="#">pcsample</a><code>{}</code></header>
)";

}  // namespace

Html open_document(std::string_view subject) {
  return markup(kOpening, kPageScriptSha256, printable(subject, 60), Html{std::string(kPageStyle)},
                printable(subject, kLongestLine));
}

void write_html_report(std::ostream& out, const Analysis& analysis) {
  Sources sources(analysis.profile.code);
  const Explainer explainer(analysis);
  out << markup("{}{}\n<main id=overview>{}</main>\n<div id=app></div>\n",
                open_document(analysis.profile.run.command), loss_banner(analysis),
                overview(analysis, explainer, sources))
             .source;
  write_page_data(out, analysis, explainer, sources);
  out << "<script>" << kPageScript << "</script>\n</body>\n</html>\n";
}

}  // namespace pcsample
