// What one process had its GPUs do, and when. Indexes are the trace's own.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "store/code.h"

namespace pcsample {

// Stored in profiles: values are only ever added.
enum class Activity : uint8_t {
  kKernel = 0,
  kToDevice = 1,
  kToHost = 2,
  kOnDevice = 3,
  kBetweenDevices = 4,
  kOtherCopy = 5,
  kFill = 6,
  kLast = kFill,
};

struct TracedKernel {
  std::string mangled_name;
  std::string short_name;  // as the function of that name has it, if there is only one
};

// An NVTX range or a Kokkos label, within the ones around it.
struct Label {
  std::string name;
  Index parent = kNone;  // always an earlier label
};

inline constexpr Index kMostLabelDepth = 64;
inline constexpr size_t kLongestLabel = 256;  // in bytes
inline constexpr uint32_t kMostDevices = 256;
inline constexpr int64_t kLatestTraceNs = int64_t{1} << 55;  // over a year

// What operations are summed by.
struct OperationKey {
  Activity activity = Activity::kKernel;
  uint32_t device = 0;
  uint32_t stream = 0;  // CUPTI's number for it, or 0 for one of too many
  Index kernel = kNone;
  Index label = kNone;  // the innermost around a kernel's launch

  bool operator<(const OperationKey& other) const {
    return std::tie(activity, device, stream, kernel, label) <
           std::tie(other.activity, other.device, other.stream, other.kernel, other.label);
  }
};

struct Extent {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t z = 0;
};

// One kernel, copy or fill.
struct GpuOperation {
  OperationKey key;
  int64_t call = 0;  // grows with the host's calls; all of a graph launch's operations share one
  bool in_graph = false;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;  // 0 if the GPU gave no times
  uint64_t bytes = 0;
  Extent grid;
  Extent block;

  bool timed() const { return end_ns > 0; }
};

struct Durations {
  uint64_t count = 0;
  uint64_t untimed = 0;  // of `count`; they are in none of the times
  uint64_t bytes = 0;
  int64_t total_ns = 0;
  int64_t least_ns = INT64_MAX;
  int64_t most_ns = 0;

  static Durations of(const GpuOperation& operation);
  Durations& operator+=(const Durations& other);
};

// How one GPU's time went, from its first operation to its last. A fill counts as a copy.
struct DeviceTime {
  uint32_t device = 0;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  int64_t kernels_ns = 0;     // with at least one kernel running
  int64_t concurrent_ns = 0;  // with at least two
  int64_t copies_ns = 0;      // with at least one copy
  int64_t hidden_ns = 0;      // with a copy and a kernel
  int64_t shared_ns = 0;      // busy along with another of the process's GPUs
  int64_t late_ns = 0;        // of operations that were told of too late to be in the above

  int64_t busy_ns() const { return kernels_ns + copies_ns - hidden_ns; }
  int64_t idle_ns() const { return end_ns - begin_ns - busy_ns(); }
};

struct Trace {
  Index process = 0;
  std::vector<TracedKernel> kernels;
  std::vector<Label> labels;
  std::vector<GpuOperation> operations;  // only the first, if there are many; the rest has them all
  std::map<OperationKey, Durations> sums;
  std::vector<DeviceTime> devices;

  // Adds what the process told later, whose devices are the whole state and the rest new.
  void extend(const Trace& later);
  // Whether every index is in range, and no sum of its figures can overflow.
  bool sound() const;
};

// Names from the outermost label to this one, joined by " / "; empty for kNone.
std::string label_path(const Trace& trace, Index label);

}  // namespace pcsample
