// One CUDA context under sampling: what both ways to collect do with it.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sampler/gate.h"
#include "sampler/pc_sampling.h"
#include "sampler/recorder.h"
#include "store/tally.h"

namespace pcsample {

// The GPU that `context` is on, with no plan yet.
Setup describe_gpu(CUcontext context);

int64_t free_gpu_bytes(CUcontext context);

// Not thread-safe. Every failure is an Error.
class SampledContext {
 public:
  // Enables sampling, stopped.
  SampledContext(CUcontext context, const Setup& setup, Recorder& recorder);

  Index index() const { return index_; }
  const Setup& setup() const { return setup_; }
  Recorder& recorder() { return recorder_; }

  // Waits until the closure is empty and the GPU idle: the state in which the next three calls
  // cannot hang, and which lasts as long as the closure. Gives up at once during a capture.
  bool await_quiet(const Gate& gate, const Gate::Closure& closure, int64_t patience_ns);

  void start();
  // Records all that is left.
  void stop();
  void disable() { sampling_.disable(); }
  // Disables and enables, which ends an overflow.
  void restart(uint32_t period);

  // Records what CUPTI has decoded. It never waits.
  void drain();
  // Whether --delay or --duration has run out since the last drain. What a drain brings is kept or
  // filtered out as a whole, by the time of the one before.
  bool crossed_scope() const { return timely_ != is_timely(); }
  // Drains after giving the decoder time to see what the GPU has done until now. The hardware
  // keeps its last few hundred samples until stop().
  void catch_up();

  // For while only selected kernels run: any other function with samples is one that they call.
  void select_callees(bool on);

  bool overflowed() const { return overflowed_; }
  uint32_t period() const { return period_; }

  // What was recorded since start(). Kept only in windows.
  struct Haul {
    Tally selected;
    double received = 0;  // in samples at the setup's period
  };
  Haul take_haul() { return std::exchange(haul_, {}); }

  // Notes that nothing more will be sampled, and says whether anything was.
  bool give_up(const std::string& cause);

 private:
  struct Stall {
    Index index = kNone;
    bool not_issued = false;
  };

  bool is_timely() const;
  void enable(uint32_t period);
  void record(const CUpti_PCSamplingData& data);
  void unpack(const CUpti_PCSamplingPCData& pc, Index function, std::vector<Sample>& out) const;
  void forget_filtered();
  Index function_of(const CUpti_PCSamplingPCData& pc);
  CUresult mark_queued_work();

  CUcontext context_;
  const Setup setup_;
  Recorder& recorder_;
  PcSampling sampling_;
  Index index_ = kNone;
  CUevent marker_ = nullptr;  // freed with the context
  uint32_t period_ = 0;
  bool overflowed_ = false;
  bool timely_ = false;
  uint64_t received_ = 0;
  int64_t whole_until_ns_ = 0;  // no sample from before this time has been lost
  int64_t arrived_ns_ = 0;
  std::vector<Stall> stalls_;                                 // by CUPTI's index
  std::map<std::pair<uint64_t, uint32_t>, Index> functions_;  // by cubin hash and symbol index
  uint64_t selections_ = 0;  // the recorder's, when `functions_` last forgot those it filters out
  bool selects_callees_ = false;
  Haul haul_;
};

}  // namespace pcsample
