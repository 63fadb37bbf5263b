// The cards that rank: advice, the hottest lines, and the kernels.
#include <algorithm>
#include <map>
#include <span>

#include "analysis/views/diagnosis.h"
#include "report/libraries.h"
#include "report/page/cards.h"
#include "report/page/figures.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr size_t kPiecesOfAdvice = 3;
constexpr double kLeastAdvised = 0.01;  // of the run; less is not what to change first
constexpr size_t kHottestLines = 5;
constexpr size_t kUnfoldedKernels = 7;

Html legend(const Analysis& analysis) {
  const FamilyWeights weights = weigh_families(analysis.total, analysis.profile.stalls);
  Html items;
  for (size_t family = 0; family < weights.size(); ++family) {
    if (weights[family] == 0) continue;
    items += markup("<li><i class='swatch family-{}'></i>{} <b>{}</b></li>", family,
                    kFamilyNames[family],
                    format_share(share({.weighted = weights[family]}, analysis.total.counts)));
  }
  return markup("<ul class=legend>{}</ul>", items);
}

// One entry of a ranked list: its share, beside `body`.
Html entry(const Share& share, const Html& link, const Html& body) {
  return markup("<li{}><a href='{}'>{}<div>{}</div></a></li>\n", share.weak ? " class=weak" : "",
                link, share_figure(share), body);
}

Share share_of(const Analysis& analysis, const auto& row) {
  return share_of_run(analysis, row.kernel, row.cost.counts);
}

// A kernel's name, which gives way to the words beside it.
Html kernel_title(const Function& function, std::string_view aside) {
  return markup("<p class='title named'><code title='{0}'>{0}</code><span>{1}</span></p>",
                printable(function.short_name, kLongestLine), aside);
}

Html kernel_list(const Analysis& analysis, std::span<const KernelRow> rows) {
  const Profile& profile = analysis.profile;
  const double longest = share_of(analysis, analysis.kernels.front()).high;
  Html entries;
  for (const KernelRow& row : rows) {
    const Share share = share_of(analysis, row);
    Html facts;
    for (const Fact& fact : kernel_facts(row)) facts += markup("<span>{}</span>", fact.value);
    const Html title =
        kernel_title(profile.code.functions[row.kernel], main_stall(profile, row.cost).words);
    entries += entry(share, markup("#kernel={}", row.kernel),
                     markup("{}<p class=columns>{}{}</p>", title,
                            stall_bar(profile, row.cost, share, longest), facts));
  }
  return markup("<ol class=ranked>{}</ol>", entries);
}

// A line to look at, and one of its instructions. That stands in for it if it is no real line.
struct Spot {
  Index kernel;
  Place place;
  uint32_t offset;
};

Spot spot_of(const Analysis& analysis, const LineRow& line) {
  const Code& code = analysis.profile.code;
  const auto hottest = std::ranges::find_if(analysis.instructions, [&](const InstructionRow& row) {
    return row.kernel == line.kernel &&
           place_of(code, instruction_at(code.functions[row.kernel], row.offset)) == line.place;
  });
  return {line.kernel, line.place, hottest->offset};
}

Html link_to(const Spot& spot) {
  if (spot.place.file == kNone) return markup("#kernel={}&amp;offset={}", spot.kernel, spot.offset);
  return markup("#kernel={}&amp;file={}&amp;line={}", spot.kernel, spot.place.file,
                spot.place.line);
}

// Where it is, over its text.
Html quotation(const Code& code, const Spot& spot, Sources& sources) {
  const Function& function = code.functions[spot.kernel];
  const std::string text =
      spot.place.file == kNone
          ? fmt::format("most at {:#06x}  {}", spot.offset,
                        printable(instruction_at(function, spot.offset).sass, kLongestLine))
          : sources.excerpt(spot.place.file, spot.place.line);
  if (spot.place == Place{}) {
    const std::string_view library = library_of(function);
    return markup("{}<pre>{}</pre>",
                  kernel_title(function, library.empty() ? "no line info" : library), text);
  }
  return markup("<p class=title><code>{0}</code><span title='{1}'>{1}</span></p><pre>{2}</pre>",
                place_label(code, spot.place), printable(function.short_name, kLongestLine), text);
}

// What waits, on what, and what usually helps.
Html verdict(const Profile& profile, const LineRow& row, const Diagnosis& diagnosis) {
  const StallReason stall = main_stall(profile, row.cost);
  Html cause;
  if (diagnosis.cause && diagnosis.cause->place != row.place) {
    cause = markup(" The cause is {} at <code>{}</code>.", work_words(diagnosis.cause->work),
                   place_label(profile.code, diagnosis.cause->place));
  }
  return markup("<p class=verdict><i class='swatch family-{}'></i>{}{} <span>{}</span></p>",
                static_cast<int>(stall.family), describe_cost(profile, row.cost), cause,
                diagnosis.remedy.empty() ? stall.advice : diagnosis.remedy);
}

}  // namespace

Html advice_card(const Analysis& analysis, const Explainer& explainer, Sources& sources) {
  Html entries;
  for (const Advice& advice : explainer.top_advice(kPiecesOfAdvice)) {
    if (advice.of_run.value < kLeastAdvised) break;
    const Spot spot{advice.kernel, advice.place, advice.offset};
    entries += markup(
        "<li{}><a href='{}&amp;charge=causes&amp;panel=advice'>"
        "<h3>{}<span title='{}'>up to <b>{}</b></span></h3>{}<p>{}</p></a></li>\n",
        advice.of_run.weak ? " class=weak" : "", link_to(spot), advice.title,
        describe_interval(advice.of_run), format_share(advice.of_run.value),
        quotation(analysis.profile.code, spot, sources), advice.remedy);
  }
  if (entries.source.empty()) return {};
  return card("wide", "What to change first", "By the share of the run that each could remove",
              markup("<ol class=advice>{}</ol>", entries));
}

Html kernels_card(const Analysis& analysis) {
  const std::span rows(analysis.kernels);
  Html headings;
  for (const Fact& fact : kernel_facts(rows.front())) {
    headings += markup("<span title='{}'>{}</span>", fact.meaning, fact.label);
  }
  const size_t unfolded = std::min(rows.size(), kUnfoldedKernels);
  Html lists = kernel_list(analysis, rows.first(unfolded));
  if (unfolded < rows.size()) {
    lists += markup("<details><summary>{} more</summary>{}</details>",
                    format_count(static_cast<double>(rows.size() - unfolded)),
                    kernel_list(analysis, rows.subspan(unfolded)));
  }
  return card("kernels", "Kernels", "",
              markup("<p class='columns headings'>{}</p>{}{}<p class=aside>{}</p>", headings, lists,
                     legend(analysis), kShareMeaning));
}

Html lines_card(const Analysis& analysis, const Explainer& explainer, Sources& sources) {
  const Code& code = analysis.profile.code;
  const std::span rows(analysis.lines);
  std::map<Index, Explanation> explanations;
  Html entries;
  for (const LineRow& row : rows.first(std::min(rows.size(), kHottestLines))) {
    const auto [known, added] = explanations.try_emplace(row.kernel);
    if (added) known->second = explainer.explain(row.kernel);
    const Spot spot = spot_of(analysis, row);
    Html body = quotation(code, spot, sources);
    body += verdict(analysis.profile, row, diagnose(code, known->second, row));
    entries += entry(share_of(analysis, row), link_to(spot), body);
  }
  return card("lines", has_hot_lines(analysis, kHottestLines) ? "Hottest lines" : "Hottest code",
              "Share of the run, with its 95% interval",
              markup("<ol class=ranked>{}</ol>", entries));
}

}  // namespace pcsample
