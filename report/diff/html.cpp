// The diff as a page with no script.
#include <algorithm>
#include <span>

#include "report/diff/style.h"
#include "report/diff/words.h"
#include "report/page/document.h"
#include "report/text.h"

namespace pcsample {
namespace {

constexpr size_t kOpenKernels = 3;
constexpr size_t kUnfoldedKernels = 12;

double percent_of(double time_ns, double full_ns) {
  return full_ns > 0 ? std::clamp(100 * time_ns / full_ns, 0.0, 100.0) : 0;
}

// The base's time over the new, by stall family.
Html family_bars(const FamilyChanges& families, double full_ns) {
  Html bars;
  for (const Side side : kSides) {
    Html segments;
    for (size_t family = 0; family < families.size(); ++family) {
      const double time_ns = families[family].sm_ns(side);
      if (time_ns <= 0) continue;
      segments += markup("<i class=family-{} style='width:{:.2f}%' title='{} {}'></i>", family,
                         percent_of(time_ns, full_ns), kFamilyNames[family], time_text(time_ns));
    }
    bars += markup("<span>{}</span>", segments);
  }
  return markup("<span class=d-bars>{}</span>", bars);
}

// The change runs left or right from the middle, over a band as wide as the noise.
Html shift_bar(const Change& time, double reach_ns) {
  return markup(
      "<span class=d-shift><u style='width:{:.2f}%'></u><i class={} "
      "style='width:{:.2f}%'></i></span>",
      percent_of(time.noise_ns(), reach_ns), time.delta_ns() < 0 ? "d-left" : "d-right",
      percent_of(std::abs(time.delta_ns()), reach_ns) / 2);
}

double reach_of(const Change& time) { return std::max(std::abs(time.delta_ns()), time.noise_ns()); }

// The cells of a row. `name` and `detail` stand left and right of the figures.
Html cells(const Html& name, const Change& time, Presence presence, double reach_ns,
           const Html& detail) {
  const auto time_in = [&](Side side) { return presence[side] ? time_text(time.sm_ns(side)) : ""; };
  return markup(
      "<span class=d-name>{}</span><b class=d-change>{}{}</b><span class=d-margin>{}</span>{}"
      "<span class=d-time>{}</span><span class=d-time>{}</span><span class=d-detail>{}</span>",
      name, time.beyond_noise() ? "" : "~ ", change_text(time, presence),
      presence == kInBoth ? noise_text(time) : "", shift_bar(time, reach_ns), time_in(kBase),
      time_in(kNew), detail);
}

Html heading(std::string_view name, std::string_view detail) {
  return markup(
      "<p class='d-row d-heading'><span>{}</span><span class=d-change>change</span>"
      "<span>noise</span><span class=d-axis>less · more</span><span class=d-time>base"
      "</span><span class=d-time>new</span><span>{}</span></p>\n",
      name, detail);
}

Html family_name(size_t family) {
  return markup("<i class='d-swatch family-{}'></i>{}", family, kFamilyNames[family]);
}

Html family_rows(const FamilyChanges& families, double reach_ns, bool only_changed) {
  Html rows;
  for (const size_t family : families_by_change(families)) {
    const Change& time = families[family];
    if (only_changed && !time.beyond_noise()) break;
    rows += markup("<p class='d-row d-{}'>{}</p>\n", direction_name(time),
                   cells(family_name(family), time, kInBoth, reach_ns, {}));
  }
  return rows;
}

Html legend(const FamilyChanges& families) {
  Html items;
  for (size_t family = 0; family < families.size(); ++family) {
    if (families[family].larger_ns() > 0) items += markup("<li>{}</li>", family_name(family));
  }
  return markup("<ul class=d-legend>{}</ul>", items);
}

class Page {
 public:
  explicit Page(const DiffReport& report)
      : report_(report), diff_(report.diff), lines_(diff_.kernels.size()) {
    for (const LineChange& line : diff_.lines) lines_[line.kernel].emplace_back(line);
    for (const KernelChange& kernel : diff_.kernels) {
      longest_ns_ = std::max(longest_ns_, kernel.time.larger_ns());
      reach_ns_ = std::max(reach_ns_, reach_of(kernel.time));
    }
  }

  void write(std::ostream& out) const {
    out << markup(
               "{}<style>{}</style>\n<main class=d-page>{}{}{}{}\n",
               open_document(fmt::format("diff {} {}", report_.paths[kBase], report_.paths[kNew])),
               Html{kDiffStyle}, notices(Notice::Level::kLoss), verdict(), summary(),
               notices(Notice::Level::kInfo))
               .source;
    if (!diff_.kernels.empty()) {
      write_kernels(out);
      out << families_card().source;
    }
    out << markup(
               "<p class=d-aside>Grey rows, marked ~, are within noise at 95%; the band behind "
               "a bar is that noise. {}</p></main>\n</body>\n</html>\n",
               kSmTimeMeaning)
               .source;
  }

 private:
  Html notices(Notice::Level level) const {
    const bool loss = level == Notice::Level::kLoss;
    Html items;
    for (const Notice& notice : diff_.notices) {
      if (notice.level != level) continue;
      items += markup(loss ? "<li><b>Incomplete</b> {}</li>" : "<li>{}</li>", notice.text);
    }
    if (items.source.empty()) return {};
    return markup("<ul class='d-banner {}'>{}</ul>\n", loss ? "d-alarm" : "d-note", items);
  }

  Html verdict() const {
    if (!report_.gate) return {};
    const Gate& gate = *report_.gate;
    const std::string_view passed = gate.unresolved.empty() ? "d-passed" : "d-note";
    return markup("<p class='d-banner {}'><b>{}</b> {}</p>\n", gate.passed() ? passed : "d-alarm",
                  describe_verdict(diff_, gate), describe_resolution(diff_, gate));
  }

  Html summary() const {
    const Change& total = diff_.total;
    Html runs;
    for (const Side side : kSides) {
      runs += markup("<p><b>{}</b><span class=d-time>{}</span><span><code>{}</code> {}</span></p>",
                     side == kBase ? "Base" : "New", time_text(total.sm_ns(side)),
                     report_.paths[side], describe_run(diff_.profile(side)));
    }
    return markup(
        "<section class='d-card d-summary'><div class='d-headline d-{}'><span>SM time</span>"
        "<b class=d-change>{}</b><span>{}, {} noise</span></div><div class=d-runs>{}{}{}</div>"
        "</section>\n",
        direction_name(total), change_text(total), noise_text(total),
        total.beyond_noise() ? "beyond" : "within", runs,
        family_bars(diff_.families, total.larger_ns()), legend(diff_.families));
  }

  Html line_rows(Index kernel) const {
    const Rows<LineChange>& lines = lines_[kernel];
    const size_t shown = report_.shown(lines.size());
    Html rows;
    for (const LineChange& line : std::span(lines).first(shown)) {
      rows += markup("<p class='d-row d-{} d-{}'>{}</p>\n", direction_name(line.time),
                     presence_name(presence_of(line)),
                     cells(markup("<small>{}</small><code>{}</code>", line_label(diff_, line),
                                  line_text(report_, line)),
                           line.time, presence_of(line), reach_ns_,
                           markup("{}", describe_stall(line.stall).words)));
    }
    if (shown < lines.size()) {
      rows += markup("<p class=d-aside>{} more, which --top 0 shows.</p>", lines.size() - shown);
    }
    return rows;
  }

  Html kernel_row(Index position) const {
    const KernelChange& kernel = diff_.kernels[position];
    const bool open =
        diff_.kernels.size() == 1 || (position < kOpenKernels && kernel.time.beyond_noise());
    return markup(
        "<details class=d-kernel{}><summary class='d-row d-{}'>{}</summary>"
        "<div class=d-inside>{}{}</div></details>\n",
        open ? " open" : "", direction_name(kernel.time),
        cells(markup("<code title='{0}'>{0}</code>", kernel_label(diff_, kernel)), kernel.time,
              presence_of(kernel), reach_ns_, family_bars(kernel.families, longest_ns_)),
        line_rows(position), family_rows(kernel.families, reach_ns_, true));
  }

  void write_kernels(std::ostream& out) const {
    const size_t count = diff_.kernels.size();
    out << markup("<section class=d-card><h2>Kernels and their lines</h2>{}",
                  heading("", "stalls, base above new"))
               .source;
    for (Index position = 0; position < count; ++position) {
      if (position == kUnfoldedKernels) {
        out << markup("<details class=d-more><summary>{} more</summary>", count - position).source;
      }
      out << kernel_row(position).source;
    }
    out << (count > kUnfoldedKernels ? "</details></section>\n" : "</section>\n");
  }

  Html families_card() const {
    double reach_ns = 0;
    for (const Change& time : diff_.families) reach_ns = std::max(reach_ns, reach_of(time));
    return markup("<section class=d-card><h2>Stall families</h2>{}{}</section>\n", heading("", ""),
                  family_rows(diff_.families, reach_ns, false));
  }

  const DiffReport& report_;
  const Diff& diff_;
  std::vector<Rows<LineChange>> lines_;  // of each kernel
  // What fills a kernel's stall bar, and half of a shift bar.
  double longest_ns_ = 0;
  double reach_ns_ = 0;
};

}  // namespace

void write_diff_html(std::ostream& out, const DiffReport& report) { Page(report).write(out); }

}  // namespace pcsample
