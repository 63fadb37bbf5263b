// A profile's rankings. Renderers take their numbers from here, so that all formats agree.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/cost.h"
#include "analysis/evidence.h"
#include "analysis/health.h"
#include "analysis/issuing.h"
#include "analysis/selection.h"
#include "analysis/trace_summary.h"
#include "analysis/workers.h"
#include "store/profile.h"

namespace pcsample {

// A source line or, when `file` is kNone, code that has no line.
struct Place {
  Index file = kNone;
  uint32_t line = 0;
  std::string_view routine;  // for code with no line: the callee or compiler helper, if any

  bool operator==(const Place&) const = default;
  bool operator<(const Place& other) const {
    return std::tie(file, line, routine) < std::tie(other.file, other.line, other.routine);
  }
};

// In every row, `kernel` is a position in Code::functions.
struct KernelRow {
  Index kernel = 0;
  Cost cost;
  double sm_ns = 0;  // summed over SMs, at the GPU's rated clock
  Issuing issuing;   // of all its stall reasons, whichever are selected
  Evidence evidence;
  Balance balance;
  std::optional<Durations> traced;  // none where several cubins define its name
};

struct FunctionRow {
  Index kernel = 0;
  std::string_view routine;  // an inlined function, a callee or a helper; empty for the kernel
  Cost cost;
};

struct LineRow {
  Index kernel = 0;
  Place place;
  Cost cost;
};

struct InstructionRow {
  Index kernel = 0;
  uint32_t offset = 0;
  Cost cost;
};

// Some of a ranking's rows.
template <typename Row>
using Rows = std::vector<std::reference_wrapper<const Row>>;

// Each ranking adds up to `total`. Rows are costliest first, and ties are in the order of the code.
struct Analysis {
  const Profile& profile;
  Selection selection;
  Health health;        // of the whole profile, with a notice that says what was selected
  uint32_t period = 0;  // the profile's smallest, which weighted counts are scaled to
  Cost total;           // its `stalls` are the ranking by stall reason
  std::vector<KernelRow> kernels;
  std::vector<FunctionRow> functions;
  std::vector<LineRow> lines;
  std::vector<InstructionRow> instructions;
  double total_noise = 0;    // by how much `total` may be off by chance, at 95%, as a share of it
  std::vector<Index> ranks;  // each function's position in `kernels`, or kNone
  std::vector<WorkerRow> workers;
  TraceSummary trace;

  const KernelRow& row_of(Index kernel) const { return kernels.at(ranks.at(kernel)); }
};

// The result refers to `profile`, which must outlive it. Throws an Error for a selection that names
// what the profile does not have.
Analysis analyze(const Profile& profile, const Selection& selection = {});
Analysis analyze(Profile&&, const Selection& = {}) = delete;

// The kernels whose busiest worker is furthest above the mean, in SM time, and beyond noise.
Rows<KernelRow> uneven_kernels(const Analysis& analysis, size_t most);

// An instruction with no SASS and no line if the function's code does not reach `offset`.
const Instruction& instruction_at(const Function& function, uint32_t offset);

// Where rankings charge an instruction.
Place place_of(const Code& code, const Instruction& instruction);

// That place, then each distinct call site that it was inlined at, innermost first.
std::vector<Place> places_through(const Code& code, const Instruction& instruction);

// Sums of one kernel's instructions, in the order of the source or of names. Self rows add up to
// the kernel. Inclusive ones also have the code that was inlined at them or is called inside them,
// so they overlap.
std::vector<LineRow> self_lines(const Code& code, const Rows<InstructionRow>& rows);
std::vector<FunctionRow> self_functions(const Code& code, const Rows<InstructionRow>& rows);
std::vector<LineRow> inclusive_lines(const Code& code, const Rows<InstructionRow>& rows);
std::vector<FunctionRow> inclusive_functions(const Code& code, const Rows<InstructionRow>& rows);

// For each of Code::functions, costliest first.
std::vector<Rows<InstructionRow>> instructions_by_kernel(const Analysis& analysis);

}  // namespace pcsample
