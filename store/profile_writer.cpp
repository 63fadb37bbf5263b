#include "store/profile_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "store/packing.h"
#include "store/schema.h"
#include "store/tally.h"
#include "store/trace_tables.h"

namespace pcsample {
namespace {

using sql::Statement;

constexpr size_t kRowsAtOnce = 64;
// So that a profile of many ranks can still be opened. Sums go on beyond it.
constexpr size_t kMostOperations = 2'000'000;

}  // namespace

ProfileWriter::ProfileWriter(const std::filesystem::path& path)
    : database_(path, sql::Database::Access::kCreate) {
  database_.execute(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768; BEGIN");
  database_.execute(kSchemaSql);
}

Sample ProfileWriter::Indexes::of(const Sample& sample) const {
  return {contexts.at(sample.context), functions.at(sample.function), sample.offset,
          stalls.at(sample.stall), sample.counts};
}

// Many rows to a statement, since starting one costs as much as a row.
void ProfileWriter::add_samples(std::span<const Sample> samples, const auto& translate) {
  for (const size_t rows : {kRowsAtOnce, size_t{1}}) {
    if (samples.size() < rows) continue;
    Statement add(
        database_,
        fmt::format(
            R"(
        INSERT INTO _sample VALUES {}
        ON CONFLICT (context, function, offset, stall) DO UPDATE SET
          raw = raw + excluded.raw,
          raw_not_issued = raw_not_issued + excluded.raw_not_issued,
          weighted = weighted + excluded.weighted,
          weighted_not_issued = weighted_not_issued + excluded.weighted_not_issued)",
            fmt::join(std::vector<std::string_view>(rows, "(?, ?, ?, ?, ?, ?, ?, ?)"), ", ")));
    for (; samples.size() >= rows; samples = samples.subspan(rows)) {
      for (const Sample& sample : samples.first(rows)) {
        const auto [context, function, offset, stall, counts] = translate(sample);
        add.give(context, function, offset, stall, counts.raw, counts.raw_not_issued,
                 counts.weighted, counts.weighted_not_issued);
      }
      add.run();
    }
  }
}

Index ProfileWriter::add_process() {
  const auto process = static_cast<Index>(processes_.size());
  processes_.emplace_back();
  put_process(process, {});
  return process;
}

void ProfileWriter::fold(Index process, const Batch& batch) {
  History& history = processes_[process].history;
  Indexes& indexes = processes_[process].indexes;
  put_process(process, batch.process);
  for (size_t i = 0; i < batch.contexts.size(); ++i) {
    if (i == indexes.contexts.size()) indexes.contexts.push_back(context_count_++);
    put_context(indexes.contexts[i], process, batch.contexts[i]);
  }
  Statement(database_, "DELETE FROM _incident WHERE process = ?").run(process);
  for (Incident incident : batch.incidents) {
    incident.process = process;
    if (incident.context != kNone) incident.context = indexes.contexts.at(incident.context);
    add_incident(incident);
  }
  add_names(indexes, batch.functions, batch.stalls, batch.skipped_kernels);

  Tally tally;
  for (const Sample& sample : batch.samples) tally.add(indexes.of(sample));
  const std::vector<Sample> samples = tally.samples();
  add_samples(samples, std::identity());
  history.add(batch.begun_ns, batch.written_ns, samples);
  add_spreads(batch.spreads, indexes);
  if (batch.trace) add_trace(process, *batch.trace);
}

void ProfileWriter::add_trace(Index process, const Trace& more) {
  Index& position = processes_[process].trace;
  if (position == kNone) {
    position = traces_.size();
    traces_.push_back({process});
  }
  traces_[position].extend({process, more.kernels, more.labels, {}, more.sums, more.devices});
  const size_t taken = std::min(more.operations.size(), kMostOperations - operation_count_);
  write_operations(database_, process, std::span(more.operations).first(taken));
  operation_count_ += taken;
}

std::vector<Index> ProfileWriter::add_profile(const Profile& profile) {
  const auto first_process = static_cast<Index>(processes_.size());
  for (const Process& process : profile.processes) put_process(add_process(), process);
  Indexes indexes;
  for (const Context& context : profile.contexts) {
    put_context(indexes.contexts.emplace_back(context_count_++), first_process + context.process,
                context);
  }
  for (Incident incident : profile.incidents) {
    if (incident.process != kNone) incident.process += first_process;
    if (incident.context != kNone) incident.context = indexes.contexts[incident.context];
    add_incident(incident);
  }
  std::vector<FunctionId> functions;
  for (const Function& function : profile.code.functions) {
    functions.push_back({function.cubin_hash, function.mangled_name});
  }
  add_names(indexes, functions, profile.stalls, profile.skipped_kernels);

  add_samples(profile.samples, [&](const Sample& sample) { return indexes.of(sample); });
  add_spreads(profile.spreads, indexes);
  std::vector<Slice> slices = profile.slices;
  const bool same_stalls =
      std::ranges::is_sorted(indexes.stalls) &&
      (indexes.stalls.empty() || indexes.stalls.back() < profile.stalls.size());
  for (Slice& slice : slices) {
    if (!same_stalls && !slice.packed.empty()) {
      std::vector<Sample> samples = unpack_slice(slice, profile.stalls.size());
      for (Sample& sample : samples) sample.stall = indexes.stalls[sample.stall];
      slice.packed = pack_slice(samples);
    }
    slice.context = indexes.contexts[slice.context];
    slice.function = indexes.functions[slice.function];
  }
  add_slices(slices);
  for (const StoredCubin& cubin : profile.cubins) add_cubin(cubin);
  for (const Trace& trace : profile.traces) add_trace(first_process + trace.process, trace);
  return indexes.functions;
}

void ProfileWriter::put_process(Index id, const Process& process) {
  const Ledger& ledger = process.ledger;
  const auto of_rank = [&](uint32_t Rank::*field) {
    return process.rank ? std::optional((*process.rank).*field) : std::nullopt;
  };
  Statement(database_,
            "REPLACE INTO _process VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(id, process.pid, process.host, process.program, process.finished, ledger.startup_ns,
           ledger.modules_ns, ledger.windows_ns, ledger.shutdown_ns, ledger.driver_ns,
           ledger.launches_ns, ledger.launches, ledger.helper_cpu_ns, ledger.host_bytes,
           ledger.gpu_bytes, ledger.cubin_bytes, of_rank(&Rank::number), of_rank(&Rank::job_size));
}

void ProfileWriter::put_context(Index id, Index process, const Context& context) {
  const auto& [ignored, setup, totals] = context;
  Statement(database_,
            "REPLACE INTO _context VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(id, process, setup.device, setup.gpu_name, setup.architecture, setup.sm_count,
           setup.clock_khz, setup.mode, setup.period, setup.buffer_bytes, totals.received,
           totals.filtered, totals.internal, totals.dropped, totals.windows, totals.observed);
}

void ProfileWriter::add_names(Indexes& indexes, std::span<const FunctionId> functions,
                              std::span<const std::string> stalls,
                              std::span<const std::string> skipped_kernels) {
  for (const FunctionId& function : functions) {
    const auto [entry, added] = function_indexes_.try_emplace(
        {function.cubin_hash, function.mangled_name}, functions_.size());
    if (added) functions_.push_back(function);
    indexes.functions.push_back(entry->second);
  }
  for (const std::string& stall : stalls) {
    const auto [entry, added] = stall_indexes_.try_emplace(stall, stall_indexes_.size());
    if (added) Statement(database_, "INSERT INTO _stall VALUES (?, ?)").run(entry->second, stall);
    indexes.stalls.push_back(entry->second);
  }
  Statement skip(database_, "INSERT OR IGNORE INTO _skipped_kernel VALUES (?)");
  for (const std::string& name : skipped_kernels) skip.run(name);
}

void ProfileWriter::add_spreads(std::span<const Spread> spreads, const Indexes& indexes) {
  Statement widen(database_, R"(
      INSERT INTO _spread VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (function, context) DO UPDATE SET
        windows = windows + excluded.windows,
        variance = variance + excluded.variance,
        guessed = guessed + excluded.guessed)");
  for (const Spread& spread : spreads) {
    widen.run(indexes.contexts.at(spread.context), indexes.functions.at(spread.function),
              spread.windows, spread.variance, spread.guessed);
  }
}

void ProfileWriter::add_slices(std::span<const Slice> slices) {
  Statement add(database_, "INSERT INTO _slice VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const Slice& slice : slices) {
    add.run(slice.context, slice.function, slice.begin_ns, slice.end_ns, slice.raw, slice.weighted,
            sql::Blob{slice.packed});
  }
}

void ProfileWriter::add_incident(const Incident& incident) {
  Statement(database_, "INSERT INTO _incident VALUES (?, ?, ?, ?, ?, ?, ?)")
      .run(incident.kind, nullable(incident.process), nullable(incident.context), incident.begin_ns,
           incident.end_ns, incident.count, incident.detail);
}

void ProfileWriter::add_cubin(uint64_t hash, std::string_view bytes) {
  if (!bytes.empty() && !stored_cubins_.contains(hash)) add_cubin(pack_cubin(hash, bytes));
}

void ProfileWriter::add_cubin(const StoredCubin& cubin) {
  if (!stored_cubins_.insert(cubin.hash).second) return;
  Statement(database_, "INSERT INTO _cubin VALUES (?, ?, ?)")
      .run(cubin.hash, cubin.size, sql::Blob{cubin.packed});
}

void ProfileWriter::add_code(const Code& code) {
  Statement add_file(database_, "INSERT INTO _file VALUES (?, ?, ?, ?)");
  for (Index id = 0; id < code.files.size(); ++id) {
    const SourceFile& file = code.files[id];
    add_file.run(id, file.path, file.state, sql::Blob{file.text});
  }
  Statement add_frame(database_, "INSERT INTO _frame VALUES (?, ?, ?, ?, ?)");
  for (Index id = 0; id < code.frames.size(); ++id) {
    const Frame& frame = code.frames[id];
    add_frame.run(id, frame.file, frame.line, frame.function, nullable(frame.caller));
  }
  Statement add_function(database_, "INSERT INTO _function VALUES (?, ?, ?, ?, ?, ?, ?)");
  Statement add_instruction(database_, "INSERT INTO _instruction VALUES (?, ?, ?, ?, ?, ?)");
  for (Index id = 0; id < code.functions.size(); ++id) {
    const Function& function = code.functions[id];
    add_function.run(id, functions_[id].cubin_hash, function.mangled_name, function.full_name,
                     function.short_name, function.sass_problem, function.line_problem);
    uint32_t offset = 0;
    for (const Instruction& instruction : function.instructions) {
      add_instruction.run(id, offset, instruction.sass, instruction.routine,
                          nullable(instruction.frame), nullable(instruction.user_frame));
      offset += kInstructionBytes;
    }
  }
}

void ProfileWriter::commit() { database_.execute("COMMIT; BEGIN"); }

void ProfileWriter::finish(const Run& run, const Code& code) {
  add_code(code);
  for (const Folded& process : processes_) add_slices(process.history.slices());
  for (const Trace& trace : traces_) write_trace(database_, trace);

  Statement(database_, "INSERT INTO _run VALUES (0, ?, ?, ?, ?, ?, ?, ?)")
      .run(run.command, run.started_at, run.tool_version, run.period, run.wall_ns, run.exit_status,
           run.scope);
  Statement select(database_, "INSERT INTO _selection VALUES (?, ?, ?)");
  Index id = 0;
  for (const std::string& entry : run.kernels) select.run(id++, entry, false);
  for (const std::string& entry : run.excluded_kernels) select.run(id++, entry, true);

  // The file is on disk before it replaces an earlier profile.
  database_.execute(fmt::format("COMMIT; PRAGMA user_version = {}; PRAGMA synchronous = FULL; "
                                "PRAGMA application_id = {}",
                                kFormatVersion, kApplicationId)
                        .c_str());
}

}  // namespace pcsample
