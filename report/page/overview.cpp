#include "report/page/overview.h"

#include <algorithm>
#include <span>

#include "report/gaps.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr size_t kHottestLines = 5;
constexpr size_t kUnfoldedKernels = 8;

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
                fact("Overhead", format_share(health.overhead.percent / 100)),
                fact("Coverage", format_share(health.coverage)));
}

// Its length is the cost against `longest`, and its segments are stall families.
Html stall_bar(const Profile& profile, const Cost& cost, const Cost& longest) {
  const FamilyWeights weights = weigh_families(cost, profile.stalls);
  Html segments;
  for (size_t family = 0; family < weights.size(); ++family) {
    if (weights[family] == 0) continue;
    const double part = share({.weighted = weights[family]}, cost.counts);
    segments += markup("<i class=family-{} style='width:{:.2f}%' title='{} {}'></i>", family,
                       100 * part, kFamilyNames[family], format_share(part));
  }
  return markup("<span class=bar style='width:{:.2f}%'>{}</span>",
                100 * share(cost.counts, longest.counts), segments);
}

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
Html entry(const Analysis& analysis, const Cost& cost, const Html& link, const Html& body) {
  return markup("<li><a href='#{}'><b class=share>{}</b><div>{}</div></a></li>\n", link,
                format_share(share(cost.counts, analysis.total.counts)), body);
}

Html kernel_list(const Analysis& analysis, std::span<const KernelRow> rows) {
  const Profile& profile = analysis.profile;
  Html entries;
  for (const KernelRow& row : rows) {
    entries += entry(
        analysis, row.cost, markup("kernel={}", row.kernel),
        markup("<p class=title><code title='{0}'>{0}</code><span>{1}</span></p>{2}",
               profile.code.functions[row.kernel].short_name, main_stall(profile, row.cost).words,
               stall_bar(profile, row.cost, analysis.kernels.front().cost)));
  }
  return markup("<ol class='ranked kernels'>{}</ol>", entries);
}

Html kernels_card(const Analysis& analysis) {
  const std::span rows(analysis.kernels);
  const size_t unfolded = std::min(rows.size(), kUnfoldedKernels);
  Html lists = kernel_list(analysis, rows.first(unfolded));
  if (unfolded < rows.size()) {
    lists += markup("<details><summary>{} more</summary>{}</details>", rows.size() - unfolded,
                    kernel_list(analysis, rows.subspan(unfolded)));
  }
  return markup("<section class=card><h2>Kernels</h2>{}{}<p class=aside>{}</p></section>", lists,
                legend(analysis), kShareMeaning);
}

// Code with no line is reached through its hottest instruction.
Html link_to(const Analysis& analysis, const LineRow& line) {
  if (line.place.file != kNone) {
    return markup("kernel={}&amp;file={}&amp;line={}", line.kernel, line.place.file,
                  line.place.line);
  }
  const Code& code = analysis.profile.code;
  const auto hottest = std::ranges::find_if(analysis.instructions, [&](const InstructionRow& row) {
    return row.kernel == line.kernel &&
           place_of(code, instruction_at(code.functions[row.kernel], row.offset)) == line.place;
  });
  return markup("kernel={}&amp;offset={}", line.kernel, hottest->offset);
}

Html lines_card(const Analysis& analysis, Sources& sources) {
  const Profile& profile = analysis.profile;
  const std::span rows(analysis.lines);
  Html entries;
  for (const LineRow& row : rows.first(std::min(rows.size(), kHottestLines))) {
    const StallReason stall = main_stall(profile, row.cost);
    entries += entry(
        analysis, row.cost, link_to(analysis, row),
        markup("<p class=title><code>{}</code><span>{}</span></p><pre>{}</pre>"
               "<p class=verdict><i class='swatch family-{}'></i>{} <span>{}</span></p>",
               place_label(profile.code, row.place), profile.code.functions[row.kernel].short_name,
               sources.excerpt(row.place.file, row.place.line), static_cast<int>(stall.family),
               describe_cost(profile, row.cost), stall.advice));
  }
  return markup("<section class=card><h2>Hottest lines</h2><ol class=ranked>{}</ol></section>",
                entries);
}

Html figure(std::string_view label, std::string_view value, bool sum = false) {
  return markup("<tr{}><th>{}</th><td>{}</td></tr>", sum ? " class=sum" : "", label, value);
}

Html ledger_card(const Overhead& overhead) {
  Html delays;
  Html others;
  for (const LedgerEntry& entry : kLedgerEntries) {
    (entry.unit == LedgerEntry::Unit::kDelay ? delays : others) +=
        figure(fmt::format("{} ({})", entry.label, entry.estimated ? "estimated" : "measured"),
               ledger_amount(overhead.ledger, entry));
  }
  return markup(
      "<section class=card><h2>What profiling cost</h2><table class=figures>{}{}{}</table>"
      "<p class=aside>{}</p></section>",
      delays, figure("added to the run", format_duration(overhead.added_ns), true), others,
      overhead.advice);
}

Html samples_card(const Analysis& analysis) {
  const Totals& totals = analysis.health.totals;
  const auto count = [](uint64_t raw) { return format_count(static_cast<double>(raw)); };
  const Run& run = analysis.profile.run;
  return markup(
      "<section class=card><h2>Where the samples went</h2><table class=figures>{}{}{}{}{}</table>"
      "<p class=aside>Recorded at {} by pcsample {}.</p></section>",
      figure("shown here", count(analysis.health.shown)),
      figure("in kernels not selected", count(totals.filtered)),
      figure("in the driver's own kernels", count(totals.internal)),
      figure("dropped", count(totals.dropped)), figure("received", count(totals.received), true),
      run.started_at, run.tool_version);
}

}  // namespace

Html loss_banner(const Analysis& analysis) {
  return notice_list(analysis.health.notices, Notice::Level::kLoss);
}

Html overview(const Analysis& analysis, Sources& sources) {
  Html notes = notice_list(all_notices(analysis), Notice::Level::kInfo);
  if (analysis.kernels.empty()) return notes;
  return markup("{}{}<div class=cards>{}{}{}{}</div>", facts(analysis), notes,
                kernels_card(analysis), lines_card(analysis, sources),
                ledger_card(analysis.health.overhead), samples_card(analysis));
}

}  // namespace pcsample
