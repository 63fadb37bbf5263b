// The cards about a trace: its streams over time, and its rankings.
#include <cmath>

#include "analysis/views/stream_lanes.h"
#include "report/page/axis.h"
#include "report/page/cards.h"
#include "report/page/figures.h"
#include "report/rankings.h"
#include "report/screen.h"
#include "report/trace_tables.h"

namespace pcsample {
namespace {

constexpr size_t kLanes = 16;
constexpr size_t kRows = 12;
constexpr size_t kLongestCell = 200;

// Neighbours that look alike are one mark.
Html strip(const StreamLanes::Lane& lane) {
  constexpr double kStretch = 100.0 / StreamLanes::kStretches;
  const auto height = [&lane](size_t i) { return std::ceil(20 * lane.busy[i] - 1e-6) / 20; };
  Html marks;
  for (size_t first = 0, end = 1; first < lane.busy.size(); first = end++) {
    while (end < lane.busy.size() && height(end) == height(first)) ++end;
    if (height(first) <= 0) continue;
    marks += markup("<i style='left:{:g}%;width:{:g}%;--share:{:g}'></i>",
                    kStretch * static_cast<double>(first),
                    kStretch * static_cast<double>(end - first), height(first));
  }
  return markup("<p{}>{}</p>\n", lane.copies ? " class=copies" : "", marks);
}

Html streams(const Analysis& analysis) {
  const StreamLanes all = stream_lanes_of(analysis, kLanes);
  if (all.lanes.empty()) return {};
  Html lanes;
  for (const StreamLanes::Lane& lane : all.lanes) {
    lanes += markup("<span>{}, stream {}{}</span>{}",
                    device_name(analysis.profile, lane.process, lane.device), lane.stream,
                    lane.copies ? ", copies" : "", strip(lane));
  }
  const Axis axis{seconds(all.begin_ns), seconds(all.end_ns - all.begin_ns)};
  const Html rest = all.omitted > 0
                        ? markup("<p class=aside>{} less busy lanes are left out.</p>", all.omitted)
                        : Html{};
  return markup("<div class='timeline streams'>{}<div class=ticks>{}</div></div>{}", lanes,
                ticks(axis), rest);
}

// As the terminal shows it.
Html ranking(const Analysis& analysis, By by, std::string_view name) {
  const Table table = ranking_table(analysis, by, kRows);
  const auto row_of = [&table](std::string_view pattern, const auto& text) {
    Html cells;
    for (const Column& column : table.shown) {
      cells +=
          markup(pattern, column.look == Column::Look::kText ? " class=name" : "", text(column));
    }
    return markup("<tr>{}</tr>\n", cells);
  };
  Html rows = row_of("<th{}>{}</th>", [](const Column& column) { return column.name; });
  for (size_t row = 0; row < table.rows; ++row) {
    rows += row_of("<td{}>{}</td>",
                   [row](const Column& column) { return text_of(column, row, kLongestCell); });
  }
  const Html rest =
      table.omitted > 0
          ? markup("<p class=aside>{} more: <code>pcsample report --by {} --top 0</code></p>",
                   table.omitted, name)
          : Html{};
  return markup("<table class='figures traced'>{}</table>{}", rows, rest);
}

}  // namespace

Html trace_cards(const Analysis& analysis) {
  if (analysis.trace.durations.empty()) return {};
  Html cards =
      card("wide", "Streams", "How much of each stretch a stream was at work",
           markup("<p>{}</p>{}{}", describe_trace(analysis.trace), streams(analysis),
                  analysis.trace.devices.size() > 1 ? ranking(analysis, By::kDevice, "device")
                                                    : Html{}));
  cards += card("wide", "Durations", "From the trace, whatever part of the GPU each one used",
                ranking(analysis, By::kDuration, "duration"));
  if (!analysis.trace.labels.empty()) {
    cards += card("wide", "Labels", "The kernels launched under each NVTX range or Kokkos label",
                  ranking(analysis, By::kRange, "range"));
  }
  return cards;
}

}  // namespace pcsample
