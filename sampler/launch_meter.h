// Counts a program's launches, and charges them to the ledger.
#pragma once

#include <cupti_driver_cbid.h>

#include <atomic>
#include <cstdint>

#include "sampler/cuda_api.h"
#include "sampler/recorder.h"

namespace pcsample {

// Launches that no callback sees are counted by CUPTI's correlation ids, of which each takes one.
// A call of the sampler's own, the probe, reads the latest.
class LaunchMeter {
 public:
  static constexpr CUpti_CallbackId kProbe = CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion;

  explicit LaunchMeter(Recorder& recorder) : recorder_(recorder) {}

  // From callbacks on any thread. They take no lock.
  void count_launch() { ++launches_; }
  void count_watched_call() { ++watched_calls_; }
  static void answer_probe(const CUpti_CallbackData& call) { answer_ = call.correlationId; }

  struct Circumstances {
    bool counted = false;  // every launch comes to count_launch()
    bool traced = false;
    int64_t fetch_ns = 0;
  };

  // These are for one thread at a time, which is not in a callback.
  bool due() const;
  void read(const Circumstances& circumstances);
  // Takes out of the count what had ids but were no launches, as traced copies do.
  void discount(int64_t calls);

 private:
  int64_t probe();

  static inline thread_local uint32_t answer_ = 0;
  Recorder& recorder_;
  const bool framework_ = in_python();
  std::atomic<int64_t> launches_ = 0;
  std::atomic<int64_t> watched_calls_ = 0;
  // As of the latest reading.
  uint32_t correlation_ = 0;
  int64_t probed_ = 0;  // in all, less what is discounted
  int64_t sleeps_ = 0;
  int64_t read_ns_ = RunClock::now();
};

}  // namespace pcsample
