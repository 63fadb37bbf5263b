#include "analysis/stalls.h"

#include <algorithm>

namespace pcsample {
namespace {

constexpr auto kReasons = std::to_array<StallReason>({
    {"long_scoreboard", Family::kGlobalMemory, "waiting for global memory",
     "Coalesce the loads that feed it, reuse their data, or keep more of them in flight."},
    {"lg_throttle", Family::kGlobalMemory, "queueing for global memory",
     "Make fewer, wider and coalesced accesses, and check for atomics and register spills."},
    {"tex_throttle", Family::kGlobalMemory, "queueing for the texture unit",
     "Make fewer or wider texture and surface accesses; on GeForce-class GPUs, doubles queue "
     "here."},
    {"drain", Family::kGlobalMemory, "finishing stores at exit",
     "Coalesce the kernel's last stores, or issue them earlier."},
    {"short_scoreboard", Family::kSharedMemory, "waiting for shared memory",
     "Pad arrays to remove bank conflicts; shuffles and special functions also wait this way."},
    {"mio_throttle", Family::kSharedMemory, "queueing for shared memory",
     "Remove bank conflicts, and make fewer and wider shared memory accesses."},
    {"barrier", Family::kSynchronization, "waiting at a barrier",
     "Even out the work that warps do before the barrier, or use smaller blocks."},
    {"membar", Family::kSynchronization, "waiting at a memory fence",
     "Use fewer fences, or fences of a narrower scope."},
    {"sleeping", Family::kSynchronization, "sleeping",
     "Shorten the sleep, or speed up the work that the warp is waiting for."},
    {"warpgroup_arrive", Family::kSynchronization, "waiting for its warpgroup",
     "Even out the work of the group's four warps, or batch more multiplies between fences."},
    {"math_pipe_throttle", Family::kMathPipes, "queueing for a math pipe",
     "Do less of this kind of arithmetic, or move it to a cheaper type or to tensor cores."},
    {"gmma", Family::kMathPipes, "waiting for tensor cores",
     "Overlap the matrix multiplies with other work; a tuned GEMM is expected to wait here."},
    {"dispatch_stall", Family::kMathPipes, "waiting for dispatch",
     "Issue fewer instructions; this comes with busy math pipes and register ports."},
    {"wait", Family::kFixedLatency, "waiting for a prior result",
     "Break the chain of dependent instructions into independent ones, or run more warps."},
    {"branch_resolving", Family::kFetchAndBranch, "resolving a branch",
     "Unroll short loops, and keep the threads of a warp on one path."},
    {"no_instructions", Family::kFetchAndBranch, "fetching instructions",
     "Unroll and inline less if the loop is large; give a very short kernel more work."},
    {"imc_miss", Family::kFetchAndBranch, "fetching constants",
     "Read less constant memory, or do more work a launch to spread the first miss."},
    {"selected", Family::kIssuing, "issuing",
     "Nothing is stalled: only executing fewer instructions makes this faster."},
    {"not_selected", Family::kIssuing, "waiting its turn to issue",
     "The schedulers are busy: execute fewer instructions, since more warps will not help."},
    {"misc", Family::kOther, "stalled for other reasons", ""},
});

}  // namespace

StallReason describe_stall(std::string_view name) {
  const auto* known = std::ranges::find(kReasons, name, &StallReason::name);
  return known != kReasons.end() ? *known : StallReason{.name = name, .words = name};
}

Index find_stall(std::span<const std::string> stall_names, std::string_view name) {
  return static_cast<Index>(std::ranges::find(stall_names, name) - stall_names.begin());
}

FamilyWeights weigh_families(const Cost& cost, std::span<const std::string> stall_names) {
  FamilyWeights weights{};
  for (const StallCost& part : cost.stalls) {
    const Family family = describe_stall(stall_names[part.stall]).family;
    weights[static_cast<size_t>(family)] += part.counts.weighted;
  }
  return weights;
}

}  // namespace pcsample
