// Which launches of the selected kernels the user asked for.
#pragma once

#include <cstdint>
#include <unordered_set>

#include "store/part.h"

namespace pcsample {

// Not thread-safe. It counts through all of a process's contexts.
class LaunchFilter {
 public:
  explicit LaunchFilter(const Scope& scope) : scope_(scope), started_(!scope.awaits_start) {}

  bool needs_windows() const {
    return scope_.awaits_start || scope_.launch_skip > 0 || !scope_.labels.empty() || wants_each();
  }
  // Whether the launches that it admits are few, and each is to get a window.
  bool wants_each() const { return scope_.first_launches || scope_.launch_count; }

  // The program has called cudaProfilerStart, or Stop.
  void set_started(bool started) { started_ = started || !scope_.awaits_start; }

  // Counts a launch of the kernel or graph with this handle. `labelled` says that it is under one
  // of the scope's labels.
  bool admits(const void* handle, bool labelled, int64_t now_ns) {
    if (!started_ || !scope_.covers(now_ns) || (!scope_.labels.empty() && !labelled)) return false;
    if (scope_.first_launches && !launched_.insert(handle).second) return false;
    const uint64_t earlier = matches_++;
    return earlier >= scope_.launch_skip &&
           earlier - scope_.launch_skip < scope_.launch_count.value_or(UINT64_MAX);
  }

 private:
  const Scope& scope_;
  bool started_;
  uint64_t matches_ = 0;
  std::unordered_set<const void*> launched_;
};

}  // namespace pcsample
