#include "report/annotation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/causes/explainer.h"
#include "report/gaps.h"
#include "report/paragraphs.h"
#include "report/sources.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Look = Column::Look;
using View = AnnotationOptions::View;

// Shares of the kernel.
constexpr double kWarmShare = 0.005;
constexpr double kHotShare = 0.1;
// Cold rows that are kept on each side of a warm one.
constexpr size_t kContextRows = 3;
constexpr size_t kAdviceShown = 3;

// A source line or an instruction.
struct Row {
  const Cost* waits = nullptr;
  const Cost* causes = nullptr;
  const Cost* inclusive = nullptr;
  std::string label;
  std::string text;
  std::string origin;  // an instruction's line
  std::string stall;
  bool folded = false;
};

template <typename Key>
using Costs = std::map<Key, const Cost*>;

template <typename Sum, typename Key>
Costs<Key> by_key(const auto& sums, Key Sum::*key) {
  Costs<Key> costs;
  for (const Sum& sum : sums) costs[sum.*key] = &sum.cost;
  return costs;
}

template <typename Key>
const Cost* at(const Costs<Key>& costs, const Key& key) {
  const auto found = costs.find(key);
  return found == costs.end() ? nullptr : found->second;
}

class Annotator {
 public:
  Annotator(Screen& screen, Sources& sources, const Analysis& analysis, const KernelRow& kernel,
            const Rows<InstructionRow>& rows, const Explanation& explanation, bool all)
      : screen_(screen),
        sources_(sources),
        analysis_(analysis),
        code_(analysis.profile.code),
        kernel_(kernel),
        rows_(rows),
        explanation_(explanation),
        all_(all) {}

  void show_heading() {
    const Share share = share_of_run(analysis_, kernel_.kernel, kernel_.cost.counts);
    screen_.paragraph("Kernel", function().short_name);
    screen_.paragraph(
        "Cost",
        fmt::format(
            "{} of the samples ({}), {} of SM time, {} warp instructions, issuing in {} of cycles",
            format_share(share.value), describe_interval(share), describe_sm_time(kernel_.sm_ns),
            describe_instructions(kernel_.issuing), format_share(kernel_.issuing.utilization)));
    if (const std::optional<Resources>& used = explanation_.resources) {
      screen_.paragraph("Uses",
                        fmt::format("{} registers and {} bytes of local memory a thread, {} bytes "
                                    "of static shared memory a block",
                                    used->registers, used->local_bytes, used->shared_bytes));
    }
    const std::span advice(explanation_.advice);
    show_advice(screen_, code_, advice.first(std::min(advice.size(), kAdviceShown)));
    show_sharper(screen_, analysis_, kernel_.kernel);
    if (function().sass_problem.empty() && !explanation_.problem.empty()) {
      screen_.paragraph("Note", fmt::format("Here {}.", explanation_.problem), Ink::kYellow);
    }
  }

  // Files in the order of their hottest lines, and then code that has no line.
  void show_source() {
    const std::vector<LineRow> own = self_lines(code_, rows_);
    const std::vector<LineRow> inclusive = inclusive_lines(code_, rows_);
    const Costs<Place> waits = by_key(own, &LineRow::place);
    const Costs<Place> causes = by_key(explanation_.lines, &LineRow::place);
    const Costs<Place> within = by_key(inclusive, &LineRow::place);
    std::map<Index, std::set<Place>> files;
    std::map<Index, double> heat;
    for (const Costs<Place>* costs : {&within, &causes}) {
      for (const auto& [place, cost] : *costs) files[place.file].insert(place);
    }
    for (const LineRow& line : own) heat[line.place.file] += line.cost.counts.weighted;
    std::vector<std::pair<Index, std::set<Place>>> ordered(files.begin(), files.end());
    std::ranges::stable_sort(ordered, {}, [&](const auto& file) { return -heat[file.first]; });

    for (auto& [file, places] : ordered) {
      const std::span<const std::string_view> text = sources_.lines(file);
      const size_t last = std::min<size_t>(text.size(), places.rbegin()->line + kContextRows);
      for (size_t line = std::max<size_t>(places.begin()->line, kContextRows + 1) - kContextRows;
           line <= last; ++line) {
        places.insert({file, static_cast<uint32_t>(line)});
      }
      std::vector<Row> rows;
      for (const Place& place : places) {
        Row& row = rows.emplace_back(Row{at(waits, place), at(causes, place), at(within, place)});
        if (file == kNone) {
          row.text = place_path(code_, place);
        } else {
          row.label = std::to_string(place.line);
          if (place.line - 1 < text.size())
            row.text = printable(text[place.line - 1], kLongestLine);
        }
        if (weight(row.inclusive) == weight(row.waits)) row.inclusive = nullptr;
        if (weight(row.waits) >= kWarmShare)
          row.stall = main_stall(analysis_.profile, *row.waits).words;
      }
      show(file == kNone ? "" : code_.files[file].path, "line", "source", std::move(rows));
    }
  }

  void show_sass() {
    const Costs<uint32_t> waits = by_key(rows_, &InstructionRow::offset);
    const Costs<uint32_t> causes = by_key(explanation_.instructions, &InstructionRow::offset);
    std::set<uint32_t> offsets;
    for (const auto& [offset, cost] : waits) offsets.insert(offset);
    for (uint32_t i = 0; i < function().instructions.size(); ++i)
      offsets.insert(i * kInstructionBytes);
    std::map<uint32_t, const Loop*> loops;
    for (const Loop& loop : explanation_.loops) loops[loop.header] = &loop;

    std::vector<Row> rows;
    for (const uint32_t offset : offsets) {
      if (const auto loop = loops.find(offset);
          loop != loops.end() && weight(&loop->second->cost) > 0) {
        rows.push_back({.inclusive = &loop->second->cost,
                        .text = fmt::format("loop, to {:#06x}:", loop->second->last)});
      }
      const Instruction& instruction = instruction_at(function(), offset);
      Row& row = rows.emplace_back(Row{at(waits, offset), at(causes, offset), nullptr,
                                       fmt::format("{:#06x}", offset), "  " + instruction.sass});
      if (instruction.user_frame != kNone || !instruction.routine.empty()) {
        row.origin = place_label(code_, place_of(code_, instruction));
      }
      if (weight(row.waits) >= kWarmShare) row.stall = describe_wait(offset, *row.waits);
    }
    show("", "offset", "SASS", std::move(rows));
  }

 private:
  const Function& function() const { return code_.functions[kernel_.kernel]; }

  double weight(const Cost* cost) const {
    return cost == nullptr ? 0 : share(cost->counts, kernel_.cost.counts);
  }
  double heat(const Row& row) const {
    return std::max({weight(row.waits), weight(row.causes), weight(row.inclusive)});
  }

  std::string describe_wait(uint32_t offset, const Cost& cost) const {
    const std::span<const Blame> blames = explanation_.blames_of(offset);
    const auto main = std::ranges::find(blames, cost.top_stall().stall, &Blame::stall);
    if (main == blames.end() || main->cause == offset) {
      return std::string(main_stall(analysis_.profile, cost).name);
    }
    return fmt::format("{} at {:#06x}", work_words(main->work), main->cause);
  }

  // One row stands for each cold stretch, and says how much it holds.
  std::vector<Row> fold(std::vector<Row> rows) const {
    // Cost that is spread thinly over a long kernel must not all be folded away.
    double hottest = 0;
    for (const Row& row : rows) hottest = std::max(hottest, weight(row.waits));
    const double warm = hottest > 0 ? std::min(kWarmShare, hottest / 4) : kWarmShare;
    std::vector<bool> kept(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (heat(rows[i]) < warm) continue;
      const size_t end = std::min(i + kContextRows + 1, rows.size());
      for (size_t near = i - std::min(i, kContextRows); near < end; ++near) kept[near] = true;
    }
    std::vector<Row> shown;
    for (size_t i = 0, end = 0; i < rows.size(); i = end) {
      double hidden = 0;
      for (; end < rows.size() && !kept[end]; ++end) hidden += weight(rows[end].waits);
      if (end - i > 1) {
        const std::string cost = hidden > 0 ? ", " + format_share(hidden) : "";
        shown.push_back({.text = fmt::format("… {} rows{}", end - i, cost), .folded = true});
      } else {
        shown.push_back(std::move(rows[i]));
        end = i + 1;
      }
    }
    return shown;
  }

  Emphasis emphasis(const Row& row) const {
    if (heat(row) >= kHotShare) return Emphasis::kStrong;
    const bool weak =
        row.waits != nullptr && share_of_kernel(analysis_, kernel_.kernel, row.waits->counts).weak;
    return row.folded || (weak && heat(row) == weight(row.waits)) ? Emphasis::kFaint
                                                                  : Emphasis::kNormal;
  }

  void show(std::string_view path, std::string_view label, std::string_view title,
            std::vector<Row> rows) {
    if (!all_) rows = fold(std::move(rows));
    const auto shares = [&](std::string_view name, const Cost* Row::*cost) {
      return Column{name, Look::kShare, [&, cost](size_t row) {
                      return rows[row].*cost == nullptr ? Cell{} : weight(rows[row].*cost);
                    }};
    };
    const auto words = [&](std::string_view name, Look look, std::string Row::*text) {
      return Column{name, look, [&, text](size_t row) { return rows[row].*text; }};
    };
    const Column margin{"±", Look::kCount, [&](size_t row) {
                          if (weight(rows[row].waits) < kWarmShare) return Cell{};
                          return Cell{describe_margin(
                              share_of_kernel(analysis_, kernel_.kernel, rows[row].waits->counts))};
                        }};
    screen_.blank();
    if (!path.empty()) screen_.line("File", path);
    screen_.table(
        {.rows = rows.size(),
         .shown = {shares("waits", &Row::waits), margin.spared(), shares("causes", &Row::causes),
                   shares("inside", &Row::inclusive), words(label, Look::kCount, &Row::label),
                   words(title, Look::kText, &Row::text),
                   words("line", Look::kPlace, &Row::origin).spared(),
                   words("main stall", Look::kPhrase, &Row::stall)},
         .emphasis = [&](size_t row) { return emphasis(rows[row]); }});
  }

  Screen& screen_;
  Sources& sources_;
  const Analysis& analysis_;
  const Code& code_;
  const KernelRow& kernel_;
  const Rows<InstructionRow>& rows_;
  const Explanation& explanation_;
  bool all_;
};

}  // namespace

void write_annotation(std::ostream& out, const Analysis& analysis,
                      const AnnotationOptions& options) {
  Screen screen(out, options.terminal);
  const std::vector<Notice> notices = all_notices(analysis);
  show_notices(screen, notices, Notice::Level::kLoss);
  Sources sources(analysis.profile.code);
  const Explainer explainer(analysis);
  const std::vector<Rows<InstructionRow>> rows = instructions_by_kernel(analysis);
  const std::vector<bool> wanted = select_functions(analysis.profile, options.chosen);
  Rows<KernelRow> kernels(analysis.kernels.begin(), analysis.kernels.end());
  std::erase_if(kernels, [&wanted](const KernelRow& row) { return !wanted[row.kernel]; });
  const size_t count = std::min(options.top > 0 ? options.top : kUnlimited, kernels.size());
  for (const KernelRow& kernel : std::span(kernels).first(count)) {
    if (!out) return;
    const Function& function = analysis.profile.code.functions[kernel.kernel];
    const Explanation explanation = explainer.explain(kernel.kernel);
    Annotator annotator(screen, sources, analysis, kernel, rows[kernel.kernel], explanation,
                        options.all);
    annotator.show_heading();
    // A view that the kernel lacks gives way to the other.
    const bool no_lines = !function.line_problem.empty();
    const bool no_sass = !function.sass_problem.empty();
    if (!no_lines && (options.view != View::kSass || no_sass)) annotator.show_source();
    if (no_lines || (options.view != View::kSource && !no_sass)) annotator.show_sass();
    screen.blank();
  }
  if (kernels.empty() && !analysis.kernels.empty()) {
    screen.paragraph("Kernels", "None of the selected kernels has samples.");
  } else if (count < kernels.size()) {
    screen.paragraph("Kernels", fmt::format("{} of {}; --kernels chooses, and --top 0 shows all.",
                                            count, kernels.size()));
  }
  show_notices(screen, notices, Notice::Level::kInfo);
}

}  // namespace pcsample
