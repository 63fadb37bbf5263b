// The thread beside the program: it calls back to collect, and writes the part.
#pragma once

#include <atomic>
#include <functional>

#include "sampler/recorder.h"

namespace pcsample {

// Never destroyed, like its thread.
class Helper {
 public:
  struct Outcome {
    bool going = true;     // false ends the thread
    int64_t fetch_ns = 0;  // for which launches may have been held up
  };
  // `writing` says that a flush follows.
  using Tick = std::function<Outcome(bool writing)>;

  explicit Helper(Recorder& recorder) : recorder_(recorder) {}

  void start(Tick tick);

  // Windows need quick ticks.
  void serve_windows() { windows_ = true; }
  bool serves_windows() const { return windows_; }

 private:
  void run();

  Recorder& recorder_;
  Tick tick_;
  std::atomic<bool> windows_ = false;
};

}  // namespace pcsample
