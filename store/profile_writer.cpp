#include "store/profile_writer.h"

#include <fmt/format.h>

#include "store/packing.h"
#include "store/schema.h"
#include "store/tally.h"

namespace pcsample {
namespace {

using sql::Statement;

std::optional<Index> nullable(Index index) {
  return index == kNone ? std::nullopt : std::optional(index);
}

}  // namespace

ProfileWriter::ProfileWriter(const std::filesystem::path& path)
    : database_(path, sql::Database::Access::kCreate) {
  database_.execute(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768; BEGIN");
  database_.execute(kSchemaSql);
}

Index ProfileWriter::add_process() {
  const auto process = static_cast<Index>(processes_.size());
  processes_.emplace_back();
  fold_state(process, {});
  return process;
}

void ProfileWriter::fold(Index process, const Batch& batch) {
  fold_state(process, batch);
  fold_names(processes_[process], batch);
  fold_samples(processes_[process], batch);
}

void ProfileWriter::fold_state(Index process, const Batch& batch) {
  const Process& state = batch.process;
  const Ledger& ledger = state.ledger;
  Statement(database_,
            "REPLACE INTO _process VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(process, state.pid, state.host, state.program, state.finished, ledger.startup_ns,
           ledger.modules_ns, ledger.windows_ns, ledger.shutdown_ns, ledger.driver_ns,
           ledger.launches_ns, ledger.launches, ledger.helper_cpu_ns, ledger.host_bytes,
           ledger.gpu_bytes, ledger.cubin_bytes);

  std::vector<Index>& contexts = processes_[process].contexts;
  while (contexts.size() < batch.contexts.size()) contexts.push_back(context_count_++);
  Statement replace(
      database_, "REPLACE INTO _context VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (size_t i = 0; i < batch.contexts.size(); ++i) {
    const Setup& setup = batch.contexts[i].setup;
    const Totals& totals = batch.contexts[i].totals;
    replace.run(contexts[i], process, setup.device, setup.gpu_name, setup.architecture,
                setup.sm_count, setup.clock_khz, setup.mode, setup.period, setup.buffer_bytes,
                totals.received, totals.filtered, totals.internal, totals.dropped, totals.windows,
                totals.observed);
  }

  Statement(database_, "DELETE FROM _incident WHERE process = ?").run(process);
  for (Incident incident : batch.incidents) {
    incident.process = process;
    if (incident.context != kNone) incident.context = contexts.at(incident.context);
    add_incident(incident);
  }
}

void ProfileWriter::fold_names(Folded& folded, const Batch& batch) {
  for (const FunctionId& function : batch.functions) {
    const auto [entry, added] = function_indexes_.try_emplace(
        {function.cubin_hash, function.mangled_name}, functions_.size());
    if (added) functions_.push_back(function);
    folded.functions.push_back(entry->second);
  }
  for (const std::string& stall : batch.stalls) {
    const auto [entry, added] = stall_indexes_.try_emplace(stall, stall_indexes_.size());
    if (added) Statement(database_, "INSERT INTO _stall VALUES (?, ?)").run(entry->second, stall);
    folded.stalls.push_back(entry->second);
  }
  Statement skip(database_, "INSERT OR IGNORE INTO _skipped_kernel VALUES (?)");
  for (const std::string& name : batch.skipped_kernels) skip.run(name);
}

void ProfileWriter::fold_samples(Folded& folded, const Batch& batch) {
  Statement add(database_, R"(
      INSERT INTO _sample VALUES (?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (function, offset, stall, context) DO UPDATE SET
        raw = raw + excluded.raw,
        raw_not_issued = raw_not_issued + excluded.raw_not_issued,
        weighted = weighted + excluded.weighted,
        weighted_not_issued = weighted_not_issued + excluded.weighted_not_issued)");
  Tally tally;
  for (const Sample& sample : batch.samples) {
    tally.add({folded.contexts.at(sample.context), folded.functions.at(sample.function),
               sample.offset, folded.stalls.at(sample.stall), sample.counts});
  }
  const std::vector<Sample> samples = tally.samples();
  for (const auto& [context, function, offset, stall, counts] : samples) {
    add.run(context, function, offset, stall, counts.raw, counts.raw_not_issued, counts.weighted,
            counts.weighted_not_issued);
  }
  folded.history.add(batch.begun_ns, batch.written_ns, samples);

  Statement widen(database_, R"(
      INSERT INTO _spread VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (function, context) DO UPDATE SET
        windows = windows + excluded.windows,
        variance = variance + excluded.variance,
        guessed = guessed + excluded.guessed)");
  for (const Spread& spread : batch.spreads) {
    widen.run(folded.contexts.at(spread.context), folded.functions.at(spread.function),
              spread.windows, spread.variance, spread.guessed);
  }
}

void ProfileWriter::add_incident(const Incident& incident) {
  Statement(database_, "INSERT INTO _incident VALUES (?, ?, ?, ?, ?, ?, ?)")
      .run(incident.kind, nullable(incident.process), nullable(incident.context), incident.begin_ns,
           incident.end_ns, incident.count, incident.detail);
}

void ProfileWriter::add_cubin(uint64_t hash, std::string_view bytes) {
  if (bytes.empty() || !stored_cubins_.insert(hash).second) return;
  const StoredCubin cubin = pack_cubin(hash, bytes);
  Statement(database_, "INSERT INTO _cubin VALUES (?, ?, ?)")
      .run(cubin.hash, cubin.size, sql::Blob{cubin.packed});
}

void ProfileWriter::add_code(const Code& code) {
  Statement add_file(database_, "INSERT INTO _file VALUES (?, ?, ?, ?)");
  for (Index& id = stored_files_; id < code.files.size(); ++id) {
    const SourceFile& file = code.files[id];
    add_file.run(id, file.path, file.state, sql::Blob{file.text});
  }
  Statement add_frame(database_, "INSERT INTO _frame VALUES (?, ?, ?, ?, ?)");
  for (Index& id = stored_frames_; id < code.frames.size(); ++id) {
    const Frame& frame = code.frames[id];
    add_frame.run(id, frame.file, frame.line, frame.function, nullable(frame.caller));
  }
  Statement add_function(database_, "INSERT INTO _function VALUES (?, ?, ?, ?, '', ?, ?)");
  Statement add_instruction(database_, "INSERT INTO _instruction VALUES (?, ?, ?, ?, ?, ?)");
  for (Index& id = stored_functions_; id < code.functions.size(); ++id) {
    const Function& function = code.functions[id];
    add_function.run(id, functions_[id].cubin_hash, function.mangled_name, function.full_name,
                     function.sass_problem, function.line_problem);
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
  Statement name(database_, "UPDATE _function SET short_name = ? WHERE id = ?");
  for (Index id = 0; id < code.functions.size(); ++id) name.run(code.functions[id].short_name, id);

  Statement add_slice(database_, "INSERT INTO _slice VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const Folded& process : processes_) {
    for (const Slice& slice : process.history.slices()) {
      add_slice.run(slice.context, slice.function, slice.begin_ns, slice.end_ns, slice.raw,
                    slice.weighted, sql::Blob{slice.packed});
    }
  }

  Statement(database_, "INSERT INTO _run VALUES (0, ?, ?, ?, ?, ?, ?)")
      .run(run.command, run.started_at, run.tool_version, run.period, run.wall_ns, run.exit_status);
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
