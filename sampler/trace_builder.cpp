#include "sampler/trace_builder.h"

#include <utility>

namespace pcsample {

void TraceBuilder::add(GpuOperation operation, std::string_view kernel) {
  OperationKey& key = operation.key;
  if (key.activity == Activity::kKernel) {
    auto known = kernels_.find(kernel);
    if (known == kernels_.end()) {
      known = kernels_.emplace(names_.emplace_back(kernel), kernels_.size()).first;
      new_.kernels.push_back({names_.back()});
    }
    key.kernel = known->second;
  }
  if (listed_ < kMostListed) {
    ++listed_;
    new_.operations.push_back(operation);
  }
  if (keys_.size() < kMostSums) {
    keys_.insert(key);
  } else if (!keys_.contains(key)) {
    overflowed_ = true;
    key.stream = 0;
    key.label = kNone;
  }
  new_.sums[key] += Durations::of(operation);
  occupancy_.add(operation);
}

Trace TraceBuilder::take() {
  new_.devices = occupancy_.times();
  return std::exchange(new_, {});
}

}  // namespace pcsample
