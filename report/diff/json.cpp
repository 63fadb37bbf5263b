// The diff as JSON. Its fields are documented in docs/diff.md.
#include <nlohmann/json.hpp>

#include "analysis/diff/remarks.h"
#include "report/diff/words.h"
#include "report/formats.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Json = nlohmann::ordered_json;

Json change_json(const Change& time) {
  return {{"base_sm_ns", time.sm_ns(kBase)},
          {"new_sm_ns", time.sm_ns(kNew)},
          {"noise_ns", time.noise_ns()},
          {"change", direction_name(time)}};
}

Json with_families(const Change& time, const FamilyChanges& families) {
  Json object = change_json(time);
  object["families"] = Json::object();
  for (const size_t family : families_by_change(families)) {
    object["families"][std::string(kFamilyNames[family])] = change_json(families[family]);
  }
  return object;
}

Json side_json(const DiffReport& report, Side side) {
  const Profile& profile = report.diff.profile(side);
  return {{"path", report.paths[side]},           {"command", profile.run.command},
          {"started_at", profile.run.started_at}, {"gpu", describe_gpus(profile)},
          {"mode", describe_modes(profile)},      {"period", report.diff.analyses[side]->period}};
}

Json kernel_json(const Diff& diff, const KernelChange& kernel) {
  Json object{{"kernel", kernel_label(diff, kernel)},
              {"status", presence_name(presence_of(kernel))}};
  object.update(with_families(kernel.time, kernel.families));
  for (const Side side : kSides) {
    Json& names = object[std::string(kSideNames[side]) + "_mangled_names"] = Json::array();
    for (const Index function : kernel.functions[side]) {
      names.push_back(diff.profile(side).code.functions[function].mangled_name);
    }
  }
  return object;
}

// Refers to `report`, which must outlive it.
Table lines_table(const DiffReport& report) {
  const Diff& diff = report.diff;
  Table table{report.shown(diff.lines.size())};
  const auto add = [&](std::string_view name, auto value) {
    table.fields.push_back({.name = name, .cell = [&diff, value](size_t row) -> Cell {
                              return value(diff.lines[row]);
                            }});
  };
  const auto add_side = [&](Side side, std::string_view file, std::string_view number,
                            std::string_view time) {
    add(file, [&diff, side](const LineChange& line) {
      const std::optional<Place>& place = line.places[side];
      return place ? Cell(place_path(diff.profile(side).code, *place)) : Cell();
    });
    add(number, [side](const LineChange& line) {
      const Place place = line.places[side].value_or(Place{});
      return place.file != kNone ? Cell(uint64_t{place.line}) : Cell();
    });
    add(time, [side](const LineChange& line) { return line.time.sm_ns(side); });
  };
  add("kernel",
      [&diff](const LineChange& line) { return kernel_label(diff, diff.kernels[line.kernel]); });
  add("status",
      [](const LineChange& line) { return std::string(presence_name(presence_of(line))); });
  add_side(kBase, "base_file", "base_line", "base_sm_ns");
  add_side(kNew, "new_file", "new_line", "new_sm_ns");
  add("noise_ns", [](const LineChange& line) { return line.time.noise_ns(); });
  add("change", [](const LineChange& line) { return std::string(direction_name(line.time)); });
  add("top_stall", [](const LineChange& line) { return std::string(line.stall); });
  add("source", [&report](const LineChange& line) { return line_text(report, line); });
  return table;
}

Json gate_json(const Diff& diff, const Gate& gate) {
  const auto checks_json = [&](const std::vector<GateCheck>& checks) {
    Json array = Json::array();
    for (const auto& [kernel, growth, resolution] : checks) {
      array.push_back(
          {{"kernel", kernel == kNone ? Json() : Json(kernel_label(diff, diff.kernels[kernel]))},
           {"growth", growth},
           {"resolution", resolution}});
    }
    return array;
  };
  return {{"passed", gate.passed()},
          {"limit", gate.limit},
          {"verdict", describe_verdict(diff, gate)},
          {"checks", gate.checks},
          {"failures", checks_json(gate.failures)},
          {"unresolved", checks_json(gate.unresolved)}};
}

}  // namespace

void write_diff_json(std::ostream& out, const DiffReport& report) {
  const Diff& diff = report.diff;
  Json notices = Json::array();
  for (const auto& [level, text] : diff.notices) {
    notices.push_back({{"level", level == Notice::Level::kLoss ? "loss" : "info"}, {"text", text}});
  }
  Json kernels = Json::array();
  for (const KernelChange& kernel : diff.kernels) kernels.push_back(kernel_json(diff, kernel));
  const Table lines = lines_table(report);
  write_json(out,
             {{"version", kJsonVersion},
              {"complete", diff.complete()},
              {"notices", notices},
              {"base", side_json(report, kBase)},
              {"new", side_json(report, kNew)},
              {"gate", report.gate ? gate_json(diff, *report.gate) : Json()},
              {"total", with_families(diff.total, diff.families)},
              {"kernels", kernels},
              {"omitted_rows", diff.lines.size() - lines.rows}},
             lines);
}

}  // namespace pcsample
