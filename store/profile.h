// A profile in memory. The enumerations' values are stored, so they are only ever added to.
// Times are nanoseconds since the program was started.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/rank.h"
#include "store/code.h"
#include "store/trace.h"

namespace pcsample {

inline double seconds(int64_t time_ns) { return static_cast<double>(time_ns) / 1e9; }

// One sample per SM every 2^period cycles.
inline constexpr uint32_t kMinPeriod = 5;
inline constexpr uint32_t kMaxPeriod = 31;

struct Run {
  std::string command;     // quoted as for a shell
  std::string started_at;  // ISO 8601, UTC
  std::string tool_version;
  std::optional<uint32_t> period;  // as asked for; none for `auto`
  std::vector<std::string> kernels;
  std::vector<std::string> excluded_kernels;
  int64_t wall_ns = 0;
  std::optional<int> exit_status;  // none if pcsample did not live to see it
  std::string scope;               // the other options that chose what to sample, as typed
};

// What sampling cost one process.
struct Ledger {
  // Timed: these held up the program's threads.
  int64_t startup_ns = 0;
  int64_t modules_ns = 0;
  int64_t windows_ns = 0;
  int64_t shutdown_ns = 0;
  // Estimated: what CUPTI adds to the driver's own start and end, outside any call of ours.
  int64_t driver_ns = 0;
  // Estimated: what CUPTI and its callbacks added to launch calls, and their number.
  int64_t launches_ns = 0;
  int64_t launches = 0;
  // Timed: the sampler's thread and CUPTI's decoder, which run beside the program.
  int64_t helper_cpu_ns = 0;
  // Estimated, from the growth during start-up.
  int64_t host_bytes = 0;
  int64_t gpu_bytes = 0;
  // The most that the sampler's copies of cubins took at once.
  int64_t cubin_bytes = 0;
};

// A process that started CUDA.
struct Process {
  int64_t pid = 0;
  std::string host;
  std::string program;
  bool finished = false;  // the sampler saw it exit, and wrote all that it had
  Ledger ledger;
  std::optional<Rank> rank;
};

enum class Mode : uint8_t { kContinuous = 0, kWindows = 1 };

// How one CUDA context was sampled.
struct Setup {
  int32_t device = 0;
  std::string gpu_name;
  uint32_t architecture = 0;  // 90 for sm_90
  uint32_t sm_count = 0;
  uint32_t clock_khz = 0;
  Mode mode = Mode::kContinuous;
  uint32_t period = 0;
  uint64_t buffer_bytes = 0;
};

// Raw sample counts: received = the samples' `raw` + filtered + internal + dropped.
struct Totals {
  uint64_t received = 0;
  uint64_t filtered = 0;  // in kernels, or at times, that were not asked for
  uint64_t internal = 0;  // in the driver's own kernels, which have no PCs
  uint64_t dropped = 0;
  uint64_t windows = 0;
  // The part of the samples' `weighted` that was seen rather than extrapolated.
  double observed = 0;

  Totals& operator+=(const Totals& other) {
    received += other.received;
    filtered += other.filtered;
    internal += other.internal;
    dropped += other.dropped;
    windows += other.windows;
    observed += other.observed;
    return *this;
  }
};

struct Context {
  Index process = 0;
  Setup setup;
  Totals totals;
};

// `not_issued` is the subset during which the warp's scheduler issued nothing at all.
struct Counts {
  uint64_t raw = 0;
  uint64_t raw_not_issued = 0;
  // Estimates for the whole run, in samples at Setup::period. Equal to raw when continuous.
  double weighted = 0;
  double weighted_not_issued = 0;

  Counts& operator+=(const Counts& other) {
    raw += other.raw;
    raw_not_issued += other.raw_not_issued;
    weighted += other.weighted;
    weighted_not_issued += other.weighted_not_issued;
    return *this;
  }
};

struct Sample {
  Index context = 0;
  Index function = 0;
  uint32_t offset = 0;  // bytes from the start of the function's section
  Index stall = 0;
  Counts counts;
};

// The samples of one function that arrived in a stretch of time. A process's stretches do not
// overlap, and are few however long it ran.
struct Slice {
  Index context = 0;
  Index function = 0;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  uint64_t raw = 0;
  double weighted = 0;  // negative where a window took back an earlier estimate
  std::string packed;   // the raw counts by PC, for unpack_slice(); format 1 has none
};

// How far off the weighted samples may be that stand for launches which no window held.
struct Spread {
  Index context = 0;
  Index function = 0;
  uint64_t windows = 0;
  double variance = 0;  // of those that several windows stand for
  double guessed = 0;   // those that a single window stands for
};

struct StoredCubin {
  uint64_t hash = 0;
  uint64_t size = 0;
  std::string packed;  // for unpack_cubin()
};

enum class IncidentKind : uint8_t {
  kCannotSample = 0,       // sampling never began; `detail` gives the cause and the remedy
  kSamplingEnded = 1,      // it failed at `begin_ns`; `detail` gives the cause
  kOverflow = 2,           // an unknown number of samples in the time span were lost
  kPeriodCoarsened = 3,    // from `begin_ns` on the period was `count`, to fit the buffer
  kWindowUnfinished = 4,   // the GPU was still busy at exit with the window that spans this time
  kUnsampledLaunches = 5,  // no sound window held any of the `count` launches of `detail`: a
                           // kernel, or if empty, graphs
  kDamagedPart = 6,        // `count` bytes of the process's data could not be read
  kWaitedInVain = 7,       // a launch was held back for this span while its window was open
  kStaleModule = 8,        // from `begin_ns` on, samples may be charged to unloaded kernels
  kSharedGpu = 9,          // the process with pid `count` was sampling the GPU `detail` already
  kTraceFailed = 10,       // the trace lacks work from `begin_ns` on; `detail` gives the cause
  kTraceDropped = 11,      // CUPTI dropped `count` operations
  kTracedInstead = 12,     // sampling failed, so tracing began at `begin_ns`
  kTraceCoarsened = 13,    // there were too many labels or streams to keep all apart
  kLast = kTraceCoarsened,
};

// Something that makes the profile less than what was asked for.
struct Incident {
  IncidentKind kind = IncidentKind::kCannotSample;
  Index process = kNone;
  Index context = kNone;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  uint64_t count = 0;
  std::string detail;
};

struct Profile {
  Run run;
  std::vector<Process> processes;
  std::vector<Context> contexts;
  Code code;                        // only functions that have samples
  std::vector<std::string> stalls;  // CUPTI's names less their prefix: "long_scoreboard"
  std::vector<Sample> samples;      // one per (context, function, offset, stall)
  std::vector<Slice> slices;
  std::vector<Spread> spreads;  // one per (context, function); format 1 has none
  std::vector<StoredCubin> cubins;
  std::vector<Incident> incidents;
  std::vector<std::string> skipped_kernels;  // mangled names that ran but were not selected
  std::vector<Trace> traces;                 // at most one for each process; format 1 has none
};

}  // namespace pcsample
