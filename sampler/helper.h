// The thread beside the program: it meters launches, and calls back to collect and to write.
#pragma once

#include <atomic>
#include <functional>

#include "sampler/launch_meter.h"
#include "sampler/recorder.h"

namespace pcsample {

// Never destroyed, like its thread.
class Helper {
 public:
  struct Duties {
    // Switches the callback that feeds the meter.
    std::function<void(bool on)> watch_launches;
    // After each spell. `writing` says that a flush follows. Returns false to end the thread.
    std::function<bool(bool writing)> tick;
  };

  explicit Helper(Recorder& recorder) : recorder_(recorder) {}

  void start(Duties duties);
  LaunchMeter& meter() { return meter_; }

  // Windows need quick ticks.
  void serve_windows() { windows_ = true; }
  bool serves_windows() const { return windows_; }

 private:
  void run();
  void meter_launches(int64_t gap_ns, int64_t earlier_ns);

  Recorder& recorder_;
  Duties duties_;
  LaunchMeter meter_;
  std::atomic<bool> windows_ = false;
};

}  // namespace pcsample
