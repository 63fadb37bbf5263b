// The result of `pcsample overhead`. Its fields are documented in docs/overhead.md.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/formats.h"
#include "report/screen.h"

namespace pcsample {

void write_measurements(std::ostream& out, std::span<const MeasuredOverhead> rows, Format format,
                        const Terminal& terminal) {
  using Row = MeasuredOverhead;
  const auto column = [rows](std::string_view name, auto value) {
    return Column{name, Column::Look::kPhrase,
                  [rows, value](size_t row) -> Cell { return std::invoke(value, rows[row]); }};
  };
  const Column period = column("period", &Row::period);
  const Column profiles =
      column("profiles", [](const Row& row) { return row.complete ? "complete" : "incomplete"; });
  const Table table{
      rows.size(),
      {period, column("pairs", &Row::pairs), column("plain_s", &Row::plain_s),
       column("sampled_s", &Row::sampled_s),
       column("ratio", [](const Row& row) { return row.sampled_s / row.plain_s; }),
       column("percent", &Row::percent), column("low_percent", &Row::low_percent),
       column("high_percent", &Row::high_percent), column("stated_percent", &Row::stated_percent),
       profiles},
      {period, column("plain", [](const Row& row) { return fmt::format("{:.3f} s", row.plain_s); }),
       column("sampled", [](const Row& row) { return fmt::format("{:.3f} s", row.sampled_s); }),
       column("overhead", [](const Row& row) { return fmt::format("{:+.1f}%", row.percent); }),
       column("95% interval",
              [](const Row& row) {
                return fmt::format("{:+.1f}% to {:+.1f}%", row.low_percent, row.high_percent);
              }),
       column("stated", [](const Row& row) { return fmt::format("{:.1f}%", row.stated_percent); }),
       profiles}};

  if (format == Format::kJson) {
    write_json(out, {{"version", kJsonVersion}}, table);
  } else {
    Screen(out, terminal).table(table);
  }
}

}  // namespace pcsample
