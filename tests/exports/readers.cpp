#include "tests/exports/readers.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <regex>
#include <sstream>

#include "base/error.h"

namespace pcsample::test {
namespace {

constexpr const char* kFlameGraph = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";

std::string output_of(const Sandbox& box, const Command& command) {
  const Outcome outcome = box.run(command);
  if (outcome.status != 0 || !outcome.err.empty()) throw Error(command[0] + ": " + outcome.err);
  return outcome.out;
}

void export_to(const Sandbox& box, const Command& report, const std::string& name) {
  const Outcome outcome = box.pcsample(report + Command{"-f", "-o", name});
  if (outcome.status != 0) throw Error(outcome.err);
}

void for_each_match(const std::string& text, const std::string& pattern,
                    const std::function<void(const std::smatch&)>& visit) {
  const std::regex regex(pattern);
  std::istringstream lines(text);
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, match, regex)) visit(match);
  }
}

double number(std::string digits) {
  std::erase(digits, ',');
  return std::stod(digits);
}

const std::string kLine = R"((\w+\.\w+:\d+))";

Reading read_pprof(const Sandbox& box, const Command& report) {
  export_to(box, report, "export");
  const Command top = {"go", "tool", "pprof", "-top", "-nodefraction=0"};
  const std::string row = R"(^ *\d+ +\S+% +\S+% +(\d+) +\S+%  )";
  Reading reading;
  const std::string functions = output_of(box, top + Command{"export"});
  for_each_match(functions, R"(of (\d+) total$)", [&](auto& m) { reading.total = number(m[1]); });
  for_each_match(functions, row + R"((.*?)( \(inline\))?$)",
                 [&](auto& m) { reading.functions[letters_of(m[2])] += number(m[1]); });
  for_each_match(output_of(box, top + Command{"-lines", "export"}), row + ".*/" + kLine,
                 [&](auto& m) { reading.lines[m[2]] += number(m[1]); });
  return reading;
}

Reading read_folded(const Sandbox& box, const Command& report) {
  export_to(box, report, "export");
  const std::string svg = output_of(box, {"perl", kFlameGraph, "--minwidth", "0", "export"});
  Reading reading;
  for_each_match(svg, R"(<title>(.*) \(([\d,]+) samples, [\d.]+%\)</title>)", [&](auto& m) {
    const std::string name = std::regex_replace(m.str(1), std::regex(R"(&\w+;)"), "");
    std::smatch line;
    if (name == "all") {
      reading.total = number(m[2]);
    } else if (std::regex_search(name, line, std::regex(kLine + "$"))) {
      reading.lines[line[1]] += number(m[2]);
    } else if (!name.starts_with('[')) {
      reading.functions[letters_of(name)] += number(m[2]);
    }
  });
  return reading;
}

// callgrind_annotate shows lines by their text, so each line of these sources is its own label.
void write_labelled_sources(const Sandbox& box) {
  for_each_match(read_file(box.path("export")), R"(^c?f[il]=\(\d+\) (/.*))", [&](auto& m) {
    const std::filesystem::path path = box.path("sources" + m.str(1));
    std::string text;
    for (int line = 1; line < 200; ++line) {
      text += "line " + path.filename().string() + ":" + std::to_string(line) + "\n";
    }
    create_directories(path.parent_path());
    write_file(path, text);
    last_write_time(path, std::filesystem::last_write_time(box.path("export")));
  });
}

Reading read_callgrind(const Sandbox& box, const Command& report) {
  export_to(box, report, "export");
  write_labelled_sources(box);
  const std::string text =
      output_of(box, {"callgrind_annotate", "--show=samples", "--threshold=100", "--inclusive=yes",
                      "-I=sources", "export"});
  const std::string row = R"(^ *([\d,]+) \( *[\d.]+%\)  )";
  Reading reading;
  for_each_match(text, row + "PROGRAM TOTALS", [&](auto& m) { reading.total = number(m[1]); });
  for_each_match(text, row + R"(/.*?\.(?:cu|hpp):(.*))",
                 [&](auto& m) { reading.functions[letters_of(m[2])] += number(m[1]); });
  // The calls made at a line follow it.
  std::string line;
  for_each_match(text, R"(^ *(?:([\d,]+) \( *[\d.]+%\)|\.) +(?:line (.*)|=> ))", [&](auto& m) {
    if (m[2].matched) line = m[2];
    if (m[1].matched) reading.lines[line] += number(m[1]);
  });
  return reading;
}

// Each command prints the rows of the file `export`: their samples, then their name or line.
Reading read_rows(const Sandbox& box, const Command& report, const Command& kernels,
                  const Command& lines) {
  Reading reading;
  export_to(box, report, "export");
  for_each_match(output_of(box, kernels), R"(^(\S+) (.*))", [&](auto& m) {
    reading.total += number(m[1]);
    reading.functions[letters_of(m[2])] += number(m[1]);
  });
  export_to(box, report + Command{"--by", "line"}, "export");
  for_each_match(output_of(box, lines), R"(^(\S+) .*/)" + kLine + "$",
                 [&](auto& m) { reading.lines[m[2]] += number(m[1]); });
  return reading;
}

Reading read_csv(const Sandbox& box, const Command& report) {
  const Command sqlite = {"sqlite3", ":memory:", ".import --csv export t"};
  return read_rows(box, report, sqlite + Command{"SELECT samples || ' ' || kernel FROM t"},
                   sqlite + Command{"SELECT samples || ' ' || file || ':' || line FROM t"});
}

Reading read_json(const Sandbox& box, const Command& report) {
  const auto jq = [](const std::string& row) {
    return Command{"jq", "-r", ".rows[] | \"" + row + R"(" | gsub("[\r\n]"; ""))", "export"};
  };
  return read_rows(box, report, jq(R"(\(.samples) \(.kernel))"),
                   jq(R"(\(.samples) \(.file):\(.line))"));
}

}  // namespace

std::string letters_of(const std::string& name) {
  std::string letters = name;
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters;
}

const std::vector<Reader>& all_readers() {
  static const std::vector<Reader> readers = {
      {"pprof", "go", "golang-go", read_pprof},
      {"folded", kFlameGraph, "libdevel-nytprof-perl", read_folded},
      {"callgrind", "callgrind_annotate", "valgrind", read_callgrind},
      {"csv", "sqlite3", "sqlite3", read_csv},
      {"json", "jq", "jq", read_json}};
  return readers;
}

}  // namespace pcsample::test
