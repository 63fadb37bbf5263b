// What sampling adds to launches, which cannot be timed from inside, and how much of that a busy
// GPU hides. docs/overhead.md has the method.
#pragma once

#include <cstdint>
#include <vector>

#include "store/part.h"

namespace pcsample {

// What a process did in some tens of milliseconds.
struct Traffic {
  int64_t span_ns = 0;
  int64_t launches = 0;
  int64_t watched_calls = 0;
  int64_t sleeps = 0;    // of all its threads
  int64_t fetch_ns = 0;  // in which the sampler fetched samples
  bool traced = false;
  bool framework = false;
};

int64_t launch_cost_ns(const Traffic& traffic);

// Follows how busy the GPUs are. It is given each of a process's batches, in order.
class LaunchDelay {
 public:
  // The part of the batch's `cost_ns` that held the program up.
  int64_t of(int64_t cost_ns, const Batch& batch);

 private:
  double sampled_idle_share(const Batch& batch);
  double traced_idle_share(const Batch& batch);

  std::vector<uint64_t> received_;  // by context
  std::vector<DeviceTime> traced_;
};

}  // namespace pcsample
