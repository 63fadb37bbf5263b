#include "report/page/page_data.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "report/gaps.h"
#include "report/page/markup.h"
#include "report/text.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Json = nlohmann::json;

// Rows stored as one array a column, which compresses better and parses faster than objects.
class Packed {
 public:
  explicit Packed(std::initializer_list<const char*> names) {
    for (const char* name : names) columns_.push_back(&(json_[name] = Json::array()));
  }
  Packed(const Packed&) = delete;

  // Takes a value for each column, and returns the row's number.
  size_t add(const auto&... values) {
    auto column = columns_.begin();
    ((*column++)->push_back(values), ...);
    return columns_.front()->size() - 1;
  }

  Json take() { return std::move(json_); }

 private:
  Json json_;
  std::vector<Json*> columns_;
};

// The costs of ranked rows, an entry for each stall reason, in the order given.
template <typename Row>
Json pack_costs(const auto& rows, const auto& number_of) {
  Packed costs{"row", "stall", "weighted", "notIssued", "raw"};
  for (const Row& row : rows) {
    const size_t number = number_of(row);
    for (const auto& [stall, counts] : row.cost.stalls) {
      costs.add(number, stall, counts.weighted, counts.weighted_not_issued, counts.raw);
    }
  }
  return costs.take();
}

Json file_number(Index file) { return file == kNone ? Json(-1) : Json(file); }

// One kernel's part of the rankings, still costliest first.
struct KernelRows {
  Rows<LineRow> lines;
  Rows<InstructionRow> instructions;
};

// Packs one kernel. Places, frames and stacks are numbered as its instructions first use them.
class KernelPacker {
 public:
  KernelPacker(const Code& code, Sources& sources, std::set<Index>& files_used)
      : code_(code), sources_(sources), files_used_(files_used) {}

  Json pack(const KernelRow& kernel, const KernelRows& rows) {
    const Function& function = code_.functions[kernel.kernel];
    // Samples past the end of the known code get rows too.
    std::map<uint32_t, size_t> numbers;
    for (uint32_t i = 0; i < function.instructions.size(); ++i) {
      numbers.emplace_hint(numbers.end(), i * kInstructionBytes, 0);
    }
    for (const InstructionRow& row : rows.instructions) numbers.emplace(row.offset, 0);
    Packed instructions{"offset", "sass", "stack"};
    for (auto& [offset, number] : numbers) {
      const Instruction& instruction = instruction_at(function, offset);
      number = instructions.add(offset, printable(instruction.sass, kLongestLine),
                                stack_number(instruction));
    }

    const auto line_number = [this](const LineRow& row) { return place_numbers_.at(row.place); };
    Json block;
    block["fullName"] = printable(function.full_name, kLongestLine);
    block["lineGap"] = printable(line_gap(function));
    block["sassGap"] = printable(sass_gap(function));
    block["instructions"] = instructions.take();
    block["stacks"] = stacks_.take();
    block["frames"] = frames_.take();
    block["places"] = places_.take();
    block["instructionCosts"] = pack_costs<InstructionRow>(
        rows.instructions,
        [&numbers](const InstructionRow& row) { return numbers.at(row.offset); });
    block["selfCosts"] = pack_costs<LineRow>(rows.lines, line_number);
    block["inclusiveCosts"] =
        pack_costs<LineRow>(inclusive_lines(code_, rows.instructions), line_number);
    return block;
  }

 private:
  size_t stack_number(const Instruction& instruction) {
    const auto [known, added] = stack_numbers_.try_emplace(
        {instruction.frame, instruction.user_frame, instruction.routine});
    if (!added) return known->second;
    std::vector<size_t> places;
    for (const Place& place : places_through(code_, instruction)) {
      places.push_back(place_number(place));
    }
    std::vector<size_t> frames;
    for (Index at = instruction.frame; at != kNone; at = code_.frames[at].caller) {
      frames.push_back(frame_number(at));
    }
    return known->second =
               stacks_.add(places, frames, printable(instruction.routine, kLongestLine));
  }

  size_t place_number(const Place& place) {
    const auto [known, added] = place_numbers_.try_emplace(place);
    if (!added) return known->second;
    if (place.file != kNone) files_used_.insert(place.file);
    return known->second = places_.add(file_number(place.file), place.line, label(place));
  }

  // A frame brings its own text, so that library headers need not be in the page.
  size_t frame_number(Index index) {
    const auto [known, added] = frame_numbers_.try_emplace(index);
    if (!added) return known->second;
    const Frame& frame = code_.frames[index];
    return known->second =
               frames_.add(label({frame.file, frame.line}), printable(frame.function, kLongestLine),
                           sources_.excerpt(frame.file, frame.line));
  }

  std::string label(const Place& place) const {
    return printable(place_label(code_, place), kLongestLine);
  }

  const Code& code_;
  Sources& sources_;
  std::set<Index>& files_used_;
  Packed stacks_{"places", "frames", "routine"};
  Packed places_{"file", "line", "label"};
  Packed frames_{"label", "inlined", "text"};
  std::map<std::tuple<Index, Index, std::string_view>, size_t> stack_numbers_;
  std::map<Place, size_t> place_numbers_;
  std::map<Index, size_t> frame_numbers_;
};

Json index_block(const Analysis& analysis) {
  Packed stalls{"name", "family", "words", "advice"};
  for (const std::string& name : analysis.profile.stalls) {
    const StallReason reason = describe_stall(name);
    stalls.add(printable(name), reason.family, printable(reason.words), reason.advice);
  }
  Packed kernels{"id", "name", "weighted"};
  for (const KernelRow& row : analysis.kernels) {
    kernels.add(row.kernel, printable(analysis.profile.code.functions[row.kernel].short_name),
                row.cost.counts.weighted);
  }
  return {{"weighted", analysis.total.counts.weighted},
          {"families", kFamilyNames},
          {"stalls", stalls.take()},
          {"kernels", kernels.take()}};
}

Json source_block(const SourceFile& file, std::span<const std::string_view> lines) {
  Json text = Json::array();
  for (const std::string_view line : lines) text.push_back(printable(line, kLongestLine));
  return {{"path", printable(file.path)}, {"gap", printable(source_gap(file))}, {"lines", text}};
}

}  // namespace

void write_page_data(std::ostream& out, const Analysis& analysis, Sources& sources) {
  const Code& code = analysis.profile.code;
  const auto write = [&out](const std::string& id, const Json& block) {
    out << data_block(id, block.dump()).source;
  };
  std::vector<KernelRows> rows(code.functions.size());
  for (const LineRow& row : analysis.lines) rows[row.kernel].lines.emplace_back(row);
  for (const InstructionRow& row : analysis.instructions) {
    rows[row.kernel].instructions.emplace_back(row);
  }

  write("index", index_block(analysis));
  std::set<Index> files_used;
  for (const KernelRow& kernel : analysis.kernels) {
    write(fmt::format("kernel-{}", kernel.kernel),
          KernelPacker(code, sources, files_used).pack(kernel, rows[kernel.kernel]));
  }
  for (const Index file : files_used) {
    write(fmt::format("source-{}", file), source_block(code.files[file], sources.lines(file)));
  }
}

}  // namespace pcsample
