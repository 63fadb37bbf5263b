#include "store/profile_reader.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "store/schema.h"
#include "store/sqlite.h"
#include "store/trace_tables.h"

namespace pcsample {
namespace {

using sql::Statement;

constexpr size_t kLeastSampleBytes = 8;  // of a row in the file
constexpr int64_t kClaimedRows = 4096;
constexpr uint64_t kMostGibibytes = 32;

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path)
      : name_(path.string()),
        database_(path, sql::Database::Access::kReadTables),
        second_(path, sql::Database::Access::kReadTables) {}

  // Each table comes after those that it refers to.
  Profile read() && {
    check_format();
    read_run();
    read_processes();
    read_contexts();
    read_incidents();
    read_sources();
    read_functions();
    read_stalls();
    const std::shared_future<void> room =
        std::async(std::launch::async, [this] { make_room_for_samples(); });
    std::future<void> code = std::async(std::launch::async, [this, room] {
      read_instructions();
      read_cubins();
      room.get();
      read_samples(second_, "DESC", profile_.samples.rbegin());
    });
    room.get();
    read_slices();
    read_spreads();
    read_trace_tables();
    read_samples(database_, "ASC", profile_.samples.begin());
    code.get();
    check_totals();
    return std::move(profile_);
  }

 private:
  void require(bool sound, std::string_view table) const {
    if (!sound) throw Error(fmt::format("{} is damaged: its {} do not add up", name_, table));
  }

  // For an index that may be NULL. Queries make that -1, which reads as kNone.
  static bool refers(Index index, size_t size) { return index == kNone || index < size; }

  // So that no sum of weighted counts is ever infinite.
  static bool plausible(double count) { return std::abs(count) < 0x1p64; }

  bool in_range(const auto& row) const {
    return row.context < profile_.contexts.size() && row.function < profile_.code.functions.size();
  }

  void check_format() {
    int32_t application = 0;
    Statement(database_, "PRAGMA application_id").next(application);
    Statement(database_, "PRAGMA user_version").next(version_);
    if (application != kApplicationId) throw Error(name_ + " is not a pcsample profile");
    if (version_ > kFormatVersion) {
      throw Error(
          fmt::format("{} has format version {}, and this pcsample reads up to {}: use a "
                      "newer pcsample",
                      name_, version_, kFormatVersion));
    }
  }

  void read_run() {
    Run& run = profile_.run;
    Statement select(database_, fmt::format(R"(
        SELECT command, started_at, tool_version, period, wall_ns, exit_status, {} FROM _run)",
                                            version_ == 1 ? "''" : "scope"));
    require(select.next(run.command, run.started_at, run.tool_version, run.period, run.wall_ns,
                        run.exit_status, run.scope),
            "run details");
    Statement selection(database_, "SELECT entry, excluded FROM _selection ORDER BY id");
    bool excluded = false;
    for (std::string entry; selection.next(entry, excluded);) {
      (excluded ? run.excluded_kernels : run.kernels).push_back(entry);
    }
    Statement skipped(database_, "SELECT mangled_name FROM _skipped_kernel ORDER BY 1");
    for (std::string name; skipped.next(name);) profile_.skipped_kernels.push_back(name);
  }

  void read_processes() {
    Statement select(database_, fmt::format(R"(
        SELECT pid, host, program, finished, startup_ns, modules_ns, windows_ns, shutdown_ns,
          driver_ns, launches_ns, launches, helper_cpu_ns, host_bytes, gpu_bytes, cubin_bytes, {}
        FROM _process ORDER BY id)",
                                            version_ == 1 ? "0, 0" : "rank, job_size"));
    Process row;
    Ledger& ledger = row.ledger;
    Rank rank;
    while (select.next(row.pid, row.host, row.program, row.finished, ledger.startup_ns,
                       ledger.modules_ns, ledger.windows_ns, ledger.shutdown_ns, ledger.driver_ns,
                       ledger.launches_ns, ledger.launches, ledger.helper_cpu_ns, ledger.host_bytes,
                       ledger.gpu_bytes, ledger.cubin_bytes, rank.number, rank.job_size)) {
      row.rank = rank.number < rank.job_size ? std::optional(rank) : std::nullopt;
      profile_.processes.push_back(row);
    }
  }

  void read_contexts() {
    Statement select(database_, R"(
        SELECT process, device, gpu_name, architecture, sm_count, clock_khz, mode, period,
          buffer_bytes, received, filtered, internal, dropped, windows, observed
        FROM _context ORDER BY id)");
    Context row;
    Setup& setup = row.setup;
    Totals& totals = row.totals;
    while (select.next(row.process, setup.device, setup.gpu_name, setup.architecture,
                       setup.sm_count, setup.clock_khz, setup.mode, setup.period,
                       setup.buffer_bytes, totals.received, totals.filtered, totals.internal,
                       totals.dropped, totals.windows, totals.observed)) {
      require(row.process < profile_.processes.size() && setup.mode <= Mode::kWindows &&
                  setup.period <= kMaxPeriod,
              "contexts");
      profile_.contexts.push_back(row);
    }
  }

  void read_incidents() {
    Statement select(database_, R"(
        SELECT kind, ifnull(process, -1), ifnull(context, -1), begin_ns, end_ns, count, detail
        FROM _incident ORDER BY process, rowid)");
    for (Incident row; select.next(row.kind, row.process, row.context, row.begin_ns, row.end_ns,
                                   row.count, row.detail);) {
      require(row.kind <= IncidentKind::kLast && refers(row.process, profile_.processes.size()) &&
                  refers(row.context, profile_.contexts.size()),
              "incidents");
      profile_.incidents.push_back(row);
    }
  }

  void read_sources() {
    Code& code = profile_.code;
    Statement files(database_, "SELECT path, state, text FROM _file ORDER BY id");
    for (SourceFile row; files.next(row.path, row.state, row.text);) {
      require(row.state <= SourceState::kLast, "source files");
      code.files.push_back(row);
    }
    Statement frames(database_,
                     "SELECT file, line, function, ifnull(caller, -1) FROM _frame ORDER BY id");
    for (Frame row; frames.next(row.file, row.line, row.function, row.caller);) {
      require(row.file < code.files.size() && refers(row.caller, code.frames.size()),
              "source lines");
      code.frames.push_back(row);
    }
  }

  void read_functions() {
    Code& code = profile_.code;
    Statement functions(database_, R"(
        SELECT cubin, mangled_name, full_name, short_name, sass_problem, line_problem
        FROM _function ORDER BY id)");
    for (Function row; functions.next(row.cubin_hash, row.mangled_name, row.full_name,
                                      row.short_name, row.sass_problem, row.line_problem);) {
      code.functions.push_back(row);
    }
  }

  void read_instructions() {
    Code& code = profile_.code;
    Statement instructions(second_, R"(
        SELECT function, offset, sass, routine, ifnull(frame, -1), ifnull(user_frame, -1)
        FROM _instruction ORDER BY function, offset)");
    Index function = 0;
    size_t offset = 0;
    for (Instruction row;
         instructions.next(function, offset, row.sass, row.routine, row.frame, row.user_frame);) {
      require(function < code.functions.size(), "instructions");
      std::vector<Instruction>& section = code.functions[function].instructions;
      require(offset == section.size() * kInstructionBytes &&
                  refers(row.frame, code.frames.size()) &&
                  refers(row.user_frame, code.frames.size()),
              "instructions");
      section.push_back(std::exchange(row, {}));
    }
  }

  void read_stalls() {
    Statement stalls(database_, "SELECT name FROM _stall ORDER BY id");
    for (std::string name; stalls.next(name);) profile_.stalls.push_back(name);
  }

  void make_room_for_samples() {
    size_t count = 0;
    Statement(database_, "SELECT count(*) FROM _sample").next(count);
    require(count < std::filesystem::file_size(name_) / kLeastSampleBytes, "samples");
    profile_.samples.resize(count);
    unclaimed_ = static_cast<int64_t>(count);
  }

  // Samples are most of a large profile. Two threads read them from both ends until they meet.
  void read_samples(sql::Database& database, std::string_view direction, auto row) {
    Statement select(database, fmt::format(R"(
        SELECT context, function, offset, stall, raw, raw_not_issued, weighted, weighted_not_issued
        FROM _sample ORDER BY context {0}, function {0}, offset {0}, stall {0})",
                                           direction));
    for (int64_t left = 0; (left = unclaimed_.fetch_sub(kClaimedRows)) > 0;) {
      for (const auto end = row + std::min(left, kClaimedRows); row != end; ++row) {
        Counts& counts = row->counts;
        require(select.next(row->context, row->function, row->offset, row->stall, counts.raw,
                            counts.raw_not_issued, counts.weighted, counts.weighted_not_issued) &&
                    in_range(*row) && row->stall < profile_.stalls.size() &&
                    plausible(counts.weighted) && plausible(counts.weighted_not_issued),
                "samples");
      }
    }
  }

  void check_totals() const {
    uint64_t accounted = 0;
    for (const Sample& sample : profile_.samples) accounted += sample.counts.raw;
    uint64_t received = 0;
    for (const Context& context : profile_.contexts) {
      received += context.totals.received;
      accounted += context.totals.filtered + context.totals.internal + context.totals.dropped;
    }
    require(accounted == received, "samples");
  }

  void read_slices() {
    // Format 1 has raw counts alone, so each function's weight is shared out in their ratio.
    Statement select(database_, version_ == 1 ? R"(
        SELECT context, function, begin_ns, end_ns, raw, raw * weight, '' FROM _slice
        JOIN (SELECT context, function, sum(weighted) / sum(raw) AS weight
              FROM _sample GROUP BY function, context) USING (context, function)
        ORDER BY _slice.rowid)"
                                              : R"(
        SELECT context, function, begin_ns, end_ns, raw, weighted, packed FROM _slice
        ORDER BY rowid)");
    for (Slice row; select.next(row.context, row.function, row.begin_ns, row.end_ns, row.raw,
                                row.weighted, row.packed);) {
      require(in_range(row) && plausible(row.weighted), "time slices");
      profile_.slices.push_back(row);
    }
  }

  void read_spreads() {
    if (version_ == 1) return;
    Statement select(database_,
                     "SELECT context, function, windows, variance, guessed FROM _spread");
    for (Spread row;
         select.next(row.context, row.function, row.windows, row.variance, row.guessed);) {
      require(
          in_range(row) && plausible(std::sqrt(std::abs(row.variance))) && plausible(row.guessed),
          "windows");
      profile_.spreads.push_back(row);
    }
  }

  void read_trace_tables() {
    if (version_ == 1) return;
    std::optional<std::vector<Trace>> traces = read_traces(database_);
    const auto sound = [this](const Trace& trace) {
      return trace.process < profile_.processes.size() && trace.sound();
    };
    require(traces && std::ranges::all_of(*traces, sound), "traces");
    profile_.traces = *std::move(traces);
  }

  void read_cubins() {
    Statement select(second_, "SELECT hash, size, zstd FROM _cubin");
    for (StoredCubin row; select.next(row.hash, row.size, row.packed);) {
      profile_.cubins.push_back(std::exchange(row, {}));
    }
  }

  std::string name_;
  sql::Database database_;
  sql::Database second_;  // for the second thread
  int32_t version_ = 0;
  std::atomic<int64_t> unclaimed_ = 0;  // samples that neither thread has taken on
  Profile profile_;
};

}  // namespace

void check_profile_size(const std::filesystem::path& path, std::string_view name) {
  if (std::filesystem::file_size(path) <= kMostGibibytes << 30) return;
  throw Error(fmt::format("{} is over the limit of {} GiB for a profile", name, kMostGibibytes));
}

Profile read_profile(const std::filesystem::path& path) {
  // SQLite says only "unable to open", whatever the cause, and would wait on a pipe.
  open_file(path, O_RDONLY | O_NONBLOCK);
  if (!std::filesystem::is_regular_file(path)) throw Error(path.string() + " is not a file");
  check_profile_size(path, path.string());
  return Reader(path).read();
}

}  // namespace pcsample
