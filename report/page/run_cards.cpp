// The cards about the run itself: its timeline, its ranks, its overhead and its samples.
#include <algorithm>

#include "analysis/views/timeline.h"
#include "report/page/axis.h"
#include "report/page/cards.h"
#include "report/page/figures.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

constexpr size_t kLanes = 8;
constexpr size_t kBalancedKernels = 8;
constexpr size_t kLongestName = 48;

Html lane(const Analysis& analysis, const Timeline& timeline, const Timeline::Lane& lane,
          const Axis& axis) {
  Html marks;
  for (size_t i = 0; i < lane.shares.size(); ++i) {
    if (lane.shares[i] == 0) continue;
    const double from_s = seconds(timeline.edges_ns[i]);
    const double to_s = seconds(timeline.edges_ns[i + 1]);
    marks += markup(
        "<i style='left:{:.2f}%;right:{:.2f}%;--share:{:.3f}' title='{} from {:.2f} to {:.2f} "
        "s'></i>",
        axis.percent(from_s), 100 - axis.percent(to_s), lane.shares[i],
        format_share(lane.shares[i]), from_s, to_s);
  }
  const Html strip =
      markup("<p style='--peak:{:.3f}'>{}</p>\n", std::ranges::max(lane.shares), marks);
  if (lane.kernel == kNone) return markup("<span>all others</span>{}", strip);
  return markup("<a href='#kernel={0}' title='{1}'>{1}</a>{2}", lane.kernel,
                printable(analysis.profile.code.functions[lane.kernel].short_name, kLongestLine),
                strip);
}

// With a bar for `part` of 1.
Html figure(const Html& label, std::string_view value, double part = 0) {
  const Html bar =
      part > 0 ? markup("<span class=bar style='width:{:.1f}%'></span>", 100 * part) : Html{};
  return markup("<tr><th>{}</th><td class=gauge>{}</td><td>{}</td></tr>", label, bar, value);
}

Html sum(std::string_view label, std::string_view value) {
  return markup("<tr class=sum><th colspan=2>{}</th><td>{}</td></tr>", label, value);
}

}  // namespace

Html timeline_card(const Analysis& analysis) {
  const Timeline timeline = timeline_of(analysis, kLanes);
  if (timeline.lanes.empty()) return {};
  const double begin_s = seconds(timeline.edges_ns.front());
  const Axis axis{begin_s, std::max(seconds(timeline.edges_ns.back()) - begin_s, 1e-3)};
  Html lanes;
  for (const Timeline::Lane& each : timeline.lanes) lanes += lane(analysis, timeline, each, axis);
  return card("wide", "Timeline",
              "Each kernel's share of the samples that arrived in a stretch of the run",
              markup("<div class=timeline>{}<div class=ticks>{}</div></div>", lanes, ticks(axis)));
}

Html workers_card(const Analysis& analysis) {
  if (analysis.workers.size() < 2) return {};
  const Profile& profile = analysis.profile;
  const Balance whole = balance_of(analysis.workers);
  const auto row = [&](const Html& label, const Balance& balance) {
    const auto percent = [&](double ns) {
      return whole.most_ns > 0 ? 100 * ns / whole.most_ns : 0;
    };
    return markup(
        "<tr><th>{}</th><td class=gauge><div class=gauge><span class=bar "
        "style='width:{:.1f}%'></span>"
        "<i class=whisker style='left:{:.1f}%;width:{:.1f}%'></i></div></td>"
        "<td>{}</td><td>{}</td><td>{}</td><td>{} in {}</td></tr>\n",
        label, percent(balance.mean_ns), percent(balance.least_ns),
        percent(balance.most_ns - balance.least_ns), describe_sm_time(balance.least_ns),
        describe_sm_time(balance.mean_ns), describe_sm_time(balance.most_ns),
        describe_ratio(balance.most_over_mean()), worker_name(profile.processes[balance.busiest]));
  };
  // The most uneven kernels, and then the hottest.
  Rows<KernelRow> kernels = uneven_kernels(analysis, kBalancedKernels);
  for (const KernelRow& kernel : analysis.kernels) {
    if (kernels.size() == kBalancedKernels) break;
    const auto same = [&](const KernelRow& other) { return &other == &kernel; };
    if (std::ranges::none_of(kernels, same)) kernels.emplace_back(kernel);
  }
  Html rows = row({"all kernels"}, whole);
  for (const KernelRow& kernel : kernels) {
    rows += row(markup("<a href='#kernel={}'>{}</a>", kernel.kernel,
                       printable(profile.code.functions[kernel.kernel].short_name, kLongestName)),
                kernel.balance);
  }
  return card(
      "wide", workers_label(analysis),
      fmt::format("SM time in each of {}", analysis.workers.size()),
      markup("<table class='figures balance'><tr><td colspan=2></td><td>least</td><td>mean</td>"
             "<td>most</td><td>most, of the mean</td></tr>{}</table>",
             rows));
}

Html ledger_cards(const Overhead& overhead) {
  Html delays;
  Html others;
  for (const LedgerEntry& entry : kLedgerEntries) {
    const Html label =
        markup("{}{}", entry.label, Html{entry.estimated ? " <small>estimated</small>" : ""});
    const std::string amount = ledger_amount(overhead.ledger, entry);
    if (entry.unit == LedgerEntry::Unit::kDelay) {
      delays += figure(label, amount,
                       seconds(overhead.ledger.*entry.amount) / seconds(overhead.added_ns));
    } else {
      others += figure(label, amount);
    }
  }
  Html cards =
      card("narrow", "What profiling added", "",
           markup("<table class=figures>{}{}</table><p class=aside>{}</p>", delays,
                  sum("added to the run", format_duration(overhead.added_ns)), overhead.advice));
  cards +=
      card("narrow", "What it used besides", "", markup("<table class=figures>{}</table>", others));
  return cards;
}

Html samples_card(const Analysis& analysis) {
  const Totals& totals = analysis.health.totals;
  const auto received = static_cast<double>(totals.received);
  const auto part = [received](std::string_view label, uint64_t raw) {
    const auto count = static_cast<double>(raw);
    return figure(markup("{}", label), format_count(count), count / received);
  };
  const Run& run = analysis.profile.run;
  return card(
      "narrow", "Where the samples went", "",
      markup("<table class=figures>{}{}{}{}{}</table>"
             "<p class=aside>Recorded at {} by pcsample {}.</p>",
             part("in the profile", analysis.health.shown), part("not selected", totals.filtered),
             part("in the driver's own kernels", totals.internal), part("dropped", totals.dropped),
             sum("received", format_count(received)), run.started_at, run.tool_version));
}

}  // namespace pcsample
