#include "report/rankings.h"

#include "analysis/confidence.h"
#include "report/sources.h"
#include "report/text.h"
#include "report/trace_tables.h"
#include "report/words.h"

namespace pcsample {
namespace {

using Look = Column::Look;

// Makes the columns that rankings have in common. `Row` is one of the analysis's row types.
template <typename Row>
class Columns {
 public:
  Columns(const Analysis& analysis, const std::vector<Row>& rows)
      : analysis_(analysis), rows_(rows) {}

  // A column of `value(row)`.
  Column of(std::string_view name, Look look, auto value) const {
    return {name, look, [&rows = rows_, value](size_t row) -> Cell { return value(rows[row]); }};
  }

  Column samples() const {
    return of("samples", Look::kCount, [](const Row& row) { return counts(row).weighted; });
  }
  Column raw_samples() const {
    return of("raw_samples", Look::kCount, [](const Row& row) { return counts(row).raw; });
  }
  Column not_issued() const {
    return of("not_issued_samples", Look::kCount,
              [](const Row& row) { return counts(row).weighted_not_issued; });
  }
  Column share() const {
    return of("share", Look::kShare, [&total = analysis_.total.counts](const Row& row) {
      return pcsample::share(counts(row), total);
    });
  }
  Column bound(std::string_view name, double Share::*end) const {
    return of(name, Look::kShare, [&analysis = analysis_, end](const Row& row) {
      return interval(analysis, row).*end;
    });
  }
  Column low() const { return bound("share_low", &Share::low); }
  Column high() const { return bound("share_high", &Share::high); }
  Column margin() const {
    return of("±", Look::kCount, [&analysis = analysis_](const Row& row) {
      return describe_margin(interval(analysis, row));
    });
  }
  Table table(std::initializer_list<Column> fields, std::initializer_list<Column> shown) const {
    return {.rows = rows_.size(),
            .fields = fields,
            .shown = shown,
            .emphasis = [&analysis = analysis_, &rows = rows_](size_t row) {
              return interval(analysis, rows[row]).weak ? Emphasis::kFaint : Emphasis::kNormal;
            }};
  }

  Column kernel(std::string_view name = "kernel",
                std::string Function::*form = &Function::short_name) const {
    return of(name, Look::kText, [&code = analysis_.profile.code, form](const Row& row) {
      return code.functions[row.kernel].*form;
    });
  }
  Column top_stall() const { return stall("top_stall", &StallReason::name); }
  Column main_stall() const { return stall("main stall", &StallReason::words); }

  Column stall(std::string_view name, std::string_view StallReason::*form) const {
    return of(name, Look::kPhrase, [&stalls = analysis_.profile.stalls, form](const Row& row) {
      return std::string(describe_stall(stalls[stall_of(row)]).*form);
    });
  }

 private:
  static const Counts& counts(const StallCost& row) { return row.counts; }
  static const Counts& counts(const auto& row) { return row.cost.counts; }
  static Share interval(const Analysis& analysis, const StallCost& row) {
    return share_of_run(analysis, row);
  }
  static Share interval(const Analysis& analysis, const auto& row) {
    return share_of_run(analysis, row.kernel, row.cost.counts);
  }
  static Index stall_of(const StallCost& row) { return row.stall; }
  static Index stall_of(const auto& row) { return row.cost.top_stall().stall; }

  const Analysis& analysis_;
  const std::vector<Row>& rows_;
};

// The file, line, short location and text of the Place that each row has.
struct PlaceColumns {
  PlaceColumns(const Code& code, const std::function<Place(size_t)>& place)
      : file{"file", Look::kText,
             [&code, place](size_t row) { return place_path(code, place(row)); }},
        line{"line", Look::kCount,
             [place](size_t row) {
               const Place at = place(row);
               return at.file == kNone ? Cell{} : Cell{uint64_t{at.line}};
             }},
        label{"line", Look::kPlace,
              [&code, place](size_t row) { return place_label(code, place(row)); }},
        source{"source", Look::kText, [sources = Sources(code), place](size_t row) mutable {
                 const Place at = place(row);
                 return sources.excerpt(at.file, at.line);
               }} {}

  Column file;
  Column line;
  Column label;
  Column source;
};

Table by_kernel(const Analysis& analysis) {
  const Columns make(analysis, analysis.kernels);
  const Column sm_ns =
      make.of("sm_ns", Look::kCount, [](const KernelRow& row) { return row.sm_ns; });
  const auto issue = [&make](std::string_view name, double Issuing::*value) {
    return make.of(name, Look::kCount,
                   [value](const KernelRow& row) { return row.issuing.*value; });
  };
  const auto over_ranks = [&make](std::string_view name, double Balance::*value) {
    return make.of(name, Look::kCount,
                   [value](const KernelRow& row) { return row.balance.*value; });
  };
  const Column time = make.of("SM time", Look::kCount,
                              [](const KernelRow& row) { return describe_sm_time(row.sm_ns); });
  const Column issuing = make.of("issuing", Look::kShare,
                                 [](const KernelRow& row) { return row.issuing.utilization; });
  const Column instructions = make.of("instructions", Look::kCount, [](const KernelRow& row) {
    return describe_instructions(row.issuing);
  });
  const auto traced = [&make](std::string_view name, auto value) {
    return make.of(name, Look::kCount, [value](const KernelRow& row) {
      return row.traced ? Cell{value(*row.traced)} : Cell{};
    });
  };
  const Column launches = traced("launches", [](const Durations& all) { return all.count; });
  const Column duration = traced(
      "duration_ns", [](const Durations& all) { return static_cast<uint64_t>(all.total_ns); });
  const Column took = traced("duration", [](const Durations& all) {
    return format_fine_duration(static_cast<double>(all.total_ns));
  });
  return make.table(
      {make.kernel(), make.samples(), make.share(), make.raw_samples(), make.not_issued(),
       make.top_stall(), make.kernel("full_name", &Function::full_name),
       make.kernel("mangled_name", &Function::mangled_name), make.low(), make.high(), sm_ns,
       issue("issue_utilization", &Issuing::utilization),
       issue("warp_instructions", &Issuing::warp_instructions),
       over_ranks("least_sm_ns", &Balance::least_ns), over_ranks("mean_sm_ns", &Balance::mean_ns),
       over_ranks("most_sm_ns", &Balance::most_ns), launches, duration,
       issue("warps_per_scheduler", &Issuing::warps_per_scheduler)},
      {make.share(), make.margin().spared(), took.spared(), launches.spared(), time.spared(),
       issuing.spared(), instructions.spared(), make.kernel(), make.main_stall()});
}

Table by_function(const Analysis& analysis) {
  const Columns make(analysis, analysis.functions);
  const Column function =
      make.of("function", Look::kText, [&code = analysis.profile.code](const FunctionRow& row) {
        return row.routine.empty() ? code.functions[row.kernel].short_name
                                   : std::string(row.routine);
      });
  return make.table({make.kernel(), function, make.samples(), make.share(), make.raw_samples(),
                     make.not_issued(), make.top_stall(), make.low(), make.high()},
                    {make.share(), make.margin().spared(), make.samples(), make.kernel(), function,
                     make.main_stall()});
}

Table by_line(const Analysis& analysis) {
  const Columns make(analysis, analysis.lines);
  const PlaceColumns place(analysis.profile.code,
                           [&analysis](size_t row) { return analysis.lines[row].place; });
  return make.table(
      {make.kernel(), place.file, place.line, make.samples(), make.share(), make.raw_samples(),
       make.not_issued(), make.top_stall(), place.source, make.low(), make.high()},
      {make.share(), make.margin().spared(), make.kernel(), place.label, place.source,
       make.main_stall()});
}

Table by_instruction(const Analysis& analysis) {
  const Code& code = analysis.profile.code;
  const auto instruction = [&code](const InstructionRow& row) -> const Instruction& {
    return instruction_at(code.functions[row.kernel], row.offset);
  };
  const Columns make(analysis, analysis.instructions);
  const Column offset = make.of("offset", Look::kOffset,
                                [](const InstructionRow& row) { return uint64_t{row.offset}; });
  const Column sass = make.of("sass", Look::kText,
                              [=](const InstructionRow& row) { return instruction(row).sass; });
  const PlaceColumns place(code, [&analysis, &code, instruction](size_t row) {
    return place_of(code, instruction(analysis.instructions[row]));
  });
  return make.table(
      {make.kernel(), offset, sass, make.samples(), make.share(), make.raw_samples(),
       make.not_issued(), make.top_stall(), place.file, place.line, make.low(), make.high()},
      {make.share(), make.margin().spared(), make.kernel(), offset, sass, place.label,
       make.top_stall()});
}

Table by_stall(const Analysis& analysis) {
  const Columns make(analysis, analysis.total.stalls);
  const Column stall = make.stall("stall", &StallReason::name);
  const Column meaning = make.stall("meaning", &StallReason::words);
  const Column family =
      make.of("family", Look::kPhrase, [&stalls = analysis.profile.stalls](const StallCost& row) {
        return std::string(describe_stall(stalls[row.stall]).family_name());
      });
  return make.table({stall, make.samples(), make.share(), make.raw_samples(), make.not_issued(),
                     family, meaning, make.low(), make.high()},
                    {make.share(), make.margin().spared(), make.samples(), stall, family, meaning});
}

Table by_rank(const Analysis& analysis) {
  const auto of = [&analysis](std::string_view name, Look look, auto value) {
    return Column{name, look, [&analysis, value](size_t i) -> Cell {
                    const WorkerRow& row = analysis.workers[i];
                    return value(row, analysis.profile.processes[row.process]);
                  }};
  };
  const Column rank = of("rank", Look::kCount, [](auto&, const Process& process) {
    return process.rank ? Cell{uint64_t{process.rank->number}} : Cell{};
  });
  const Column host = of("host", Look::kText, [](auto&, auto& process) { return process.host; });
  const Column pid = of("pid", Look::kPhrase,
                        [](auto&, auto& process) { return static_cast<uint64_t>(process.pid); });
  const Column part = of("share", Look::kShare, [&analysis](auto& row, auto&) {
    return share(row.counts, analysis.total.counts);
  });
  const double mean_ns = balance_of(analysis.workers).mean_ns;
  const auto over_mean = [mean_ns](auto& row, auto&) {
    return mean_ns > 0 ? row.sm_ns / mean_ns : 1;
  };
  return {
      analysis.workers.size(),
      {rank, host, pid,
       of("samples", Look::kCount, [](auto& row, auto&) { return row.counts.weighted; }), part,
       of("raw_samples", Look::kCount, [](auto& row, auto&) { return row.counts.raw; }),
       of("sm_ns", Look::kCount, [](auto& row, auto&) { return row.sm_ns; }),
       of("over_mean", Look::kCount, over_mean)},
      {part,
       of("SM time", Look::kCount, [](auto& row, auto&) { return describe_sm_time(row.sm_ns); }),
       of("of the mean", Look::kCount,
          [over_mean](auto& row, auto& process) {
            return describe_ratio(over_mean(row, process));
          }),
       rank, host,
       of("pid", Look::kCount, [](auto&, auto& process) { return std::to_string(process.pid); })}};
}

Table whole_table(const Analysis& analysis, By by) {
  switch (by) {
    case By::kFunction:
      return by_function(analysis);
    case By::kLine:
      return by_line(analysis);
    case By::kInstruction:
      return by_instruction(analysis);
    case By::kStall:
      return by_stall(analysis);
    case By::kRank:
      return by_rank(analysis);
    case By::kDuration:
      return by_duration(analysis);
    case By::kLaunch:
      return by_launch(analysis);
    case By::kStream:
      return by_stream(analysis);
    case By::kRange:
      return by_range(analysis);
    case By::kDevice:
      return by_device(analysis);
    case By::kKernel:
      break;
  }
  return by_kernel(analysis);
}

}  // namespace

Table ranking_table(const Analysis& analysis, By by, size_t top) {
  Table table = whole_table(analysis, by);
  table.omitted = top > 0 && top < table.rows ? table.rows - top : 0;
  table.rows -= table.omitted;
  return table;
}

}  // namespace pcsample
