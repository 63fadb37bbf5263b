#include "report/page/overview.h"

#include "report/gaps.h"
#include "report/page/cards.h"
#include "report/page/figures.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

Html notice_list(const std::vector<Notice>& notices, Notice::Level level) {
  Html items;
  for (const Notice& notice : notices) {
    if (notice.level == level) items += markup("<li>{}</li>", notice.text);
  }
  if (items.source.empty()) return {};
  return markup(level == Notice::Level::kLoss ? "<ul class='notices loss' role=alert>{}</ul>"
                                              : "<ul class=notices>{}</ul>",
                items);
}

Html facts(const Analysis& analysis) {
  const Profile& profile = analysis.profile;
  const Health& health = analysis.health;
  const auto fact = [](std::string_view label, std::string_view value) {
    return markup("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
  };
  return markup("<dl class=facts>{}{}{}{}{}{}</dl>", fact("GPU", describe_gpus(profile)),
                fact("Mode", describe_modes(profile)), fact("Period", describe_periods(profile)),
                fact("Run time", format_duration(profile.run.wall_ns)),
                fact("Overhead", fmt::format("{} ({})", format_share(health.overhead.percent / 100),
                                             format_duration(health.overhead.added_ns))),
                fact("Coverage", format_share(health.coverage)));
}

}  // namespace

Html loss_banner(const Analysis& analysis) {
  return notice_list(analysis.health.notices, Notice::Level::kLoss);
}

Html overview(const Analysis& analysis, const Explainer& explainer, Sources& sources) {
  Html notes = notice_list(all_notices(analysis), Notice::Level::kInfo);
  const Html trace = trace_cards(analysis);
  if (analysis.kernels.empty()) {
    if (trace.source.empty()) return notes;
    return markup("{}<div class=cards>{}{}</div>", notes, trace,
                  ledger_cards(analysis.health.overhead));
  }
  const Html icicle =
      card("wide", "Where the time goes", "Kernels, their lines, and the code inlined at each",
           {"<div id=icicle></div>"});
  return markup("{}{}<div class=cards>{}{}{}{}{}{}{}{}{}</div>", facts(analysis), notes,
                advice_card(analysis, explainer, sources), lines_card(analysis, explainer, sources),
                kernels_card(analysis), workers_card(analysis), icicle, timeline_card(analysis),
                trace, ledger_cards(analysis.health.overhead), samples_card(analysis));
}

}  // namespace pcsample
