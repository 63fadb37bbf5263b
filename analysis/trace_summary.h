// What a profile's traces come to. Rows point into the profile.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "analysis/selection.h"

namespace pcsample {

// A kernel by name, or one sort of copy.
struct DurationRow {
  Activity activity = Activity::kKernel;
  const TracedKernel* kernel = nullptr;
  Durations durations;
  std::map<std::string_view, Durations> by_label;  // the innermost; empty for none
};

struct StreamRow {
  Index process = 0;
  uint32_t device = 0;
  uint32_t stream = 0;
  Durations kernels;
  Durations copies;

  double total_ns() const {
    return static_cast<double>(kernels.total_ns) + static_cast<double>(copies.total_ns);
  }
};

// The kernels under one path of labels, in any process.
struct LabelRow {
  const Trace* trace = nullptr;  // one that has it
  Index label = kNone;
  Durations all;
  Durations own;  // under no label inside it
};

struct DeviceRow {
  Index process = 0;
  DeviceTime time;
};

// Shares, over all devices.
struct Overlap {
  double idle = 0;        // of the time from first operation to last
  double concurrent = 0;  // of the time with kernels
  double hidden = 0;      // of the time with copies
  double shared = 0;      // of the busy time
};

// Rows are longest first, and devices in order. Those are of all kernels, whichever are selected.
struct TraceSummary {
  std::vector<DurationRow> durations;
  std::vector<StreamRow> streams;
  std::vector<LabelRow> labels;
  std::vector<DeviceRow> devices;
  Overlap overlap;
  Durations kernels;
  Durations copies;
  uint64_t unlisted = 0;  // operations of any kind that the profile has only in sums

  double share(const Durations& part) const;  // of the time of all kernels and copies
};

// A part of the run is summed from the listed operations that begin in it.
TraceSummary summarize_traces(const Profile& profile, const Selection& selection);

struct OperationRow {
  const Trace* trace = nullptr;
  const GpuOperation* operation = nullptr;
  // For a kernel: how many launches --launch-skip would have counted before it.
  uint64_t launch = 0;
};

// The listed operations that are selected, by process and in the order of the host's calls.
std::vector<OperationRow> list_operations(const Profile& profile, const Selection& selection);
// Its kernels alone. With none selected, they are those that were selected for sampling.
std::vector<OperationRow> list_launches(const Profile& profile, Selection selection);

}  // namespace pcsample
