// Makes a process's trace from its operations, in memory that does not grow with their number.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "store/occupancy.h"

namespace pcsample {

// Not thread-safe.
class TraceBuilder {
 public:
  static constexpr uint64_t kMostListed = 250'000;
  // Beyond this many, a new sum has no stream and no label.
  static constexpr size_t kMostSums = 65'536;

  // `kernel` is the mangled name, for a kernel.
  void add(GpuOperation operation, std::string_view kernel);
  // What is new since the last call, without labels.
  Trace take();
  bool overflowed() const { return overflowed_; }

 private:
  Trace new_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, Index> kernels_;
  std::set<OperationKey> keys_;
  uint64_t listed_ = 0;
  bool overflowed_ = false;
  Occupancy occupancy_{1 << 17};
};

}  // namespace pcsample
