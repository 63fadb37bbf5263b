#include "store/trace.h"

#include <algorithm>

namespace pcsample {
namespace {

bool within_limit(std::initializer_list<int64_t> times_ns) {
  return std::ranges::all_of(times_ns, [](int64_t ns) { return ns >= 0 && ns < kLatestTraceNs; });
}

// Many streams can be busy at once, for longer in all than a time can be.
int64_t saturated_sum(int64_t a_ns, int64_t b_ns) {
  return a_ns + std::min(b_ns, INT64_MAX - a_ns);
}

}  // namespace

Durations Durations::of(const GpuOperation& operation) {
  if (!operation.timed()) return {.count = 1, .untimed = 1, .bytes = operation.bytes};
  const int64_t duration_ns = operation.end_ns - operation.begin_ns;
  return {1, 0, operation.bytes, duration_ns, duration_ns, duration_ns};
}

Durations& Durations::operator+=(const Durations& other) {
  count += other.count;
  untimed += other.untimed;
  bytes += other.bytes;
  total_ns = saturated_sum(total_ns, other.total_ns);
  least_ns = std::min(least_ns, other.least_ns);
  most_ns = std::max(most_ns, other.most_ns);
  return *this;
}

void Trace::extend(const Trace& later) {
  kernels.insert(kernels.end(), later.kernels.begin(), later.kernels.end());
  labels.insert(labels.end(), later.labels.begin(), later.labels.end());
  operations.insert(operations.end(), later.operations.begin(), later.operations.end());
  for (const auto& [key, durations] : later.sums) sums[key] += durations;
  devices = later.devices;
}

bool Trace::sound() const {
  std::vector<Index> depths;
  for (const Label& label : labels) {
    if (label.parent != kNone && label.parent >= depths.size()) return false;
    depths.push_back(label.parent == kNone ? 1 : depths[label.parent] + 1);
    if (depths.back() > kMostLabelDepth || label.name.size() > kLongestLabel) return false;
  }
  const auto known = [this](const OperationKey& key) {
    return key.activity <= Activity::kLast && key.device < kMostDevices &&
           (key.label == kNone || key.label < labels.size()) &&
           (key.activity == Activity::kKernel ? key.kernel < kernels.size() : key.kernel == kNone);
  };
  const auto sound_operation = [&](const GpuOperation& each) {
    return known(each.key) && each.begin_ns <= each.end_ns &&
           within_limit({each.begin_ns, each.end_ns});
  };
  const auto sound_sum = [&](const auto& sum) {
    return known(sum.first) && sum.second.total_ns >= 0 && sum.second.untimed <= sum.second.count;
  };
  const auto sound_time = [](const DeviceTime& time) {
    return within_limit({time.begin_ns, time.end_ns, time.kernels_ns, time.concurrent_ns,
                         time.copies_ns, time.hidden_ns, time.shared_ns}) &&
           time.late_ns >= 0;
  };
  return std::ranges::all_of(operations, sound_operation) && std::ranges::all_of(sums, sound_sum) &&
         std::ranges::all_of(devices, sound_time);
}

std::string label_path(const Trace& trace, Index label) {
  if (label == kNone) return {};
  const auto& [name, parent] = trace.labels[label];
  return parent == kNone ? name : label_path(trace, parent) + " / " + name;
}

}  // namespace pcsample
