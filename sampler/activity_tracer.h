// Records kernels, copies and fills through CUPTI's activity interface.
#pragma once

#include <atomic>
#include <mutex>

#include "sampler/call_log.h"
#include "sampler/cuda_api.h"
#include "sampler/label_table.h"
#include "sampler/recorder.h"
#include "sampler/trace_builder.h"

namespace pcsample {

// A process has one, which is never destroyed. Its failures become incidents. start() and
// collect() must not overlap each other or a Stop, or be called from a resource callback.
class ActivityTracer {
 public:
  ActivityTracer(Recorder& recorder, LabelTable& labels)
      : recorder_(recorder), labels_(labels), calls_(recorder.scope().awaits_start) {}

  // Only the first call does anything.
  void start();
  bool running() const { return running_; }
  CallLog& calls() { return calls_; }

  // Hands the recorder what the GPUs have finished. The last also takes what they have not.
  void collect(Recorder::Flush kind);
  // The copies and fills outside graphs that have been told of since the last call.
  int64_t take_transfers() { return transfers_.exchange(0); }

 private:
  static void CUPTIAPI give_buffer(uint8_t** buffer, size_t* size, size_t* most_records);
  static void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used);
  void read(uint8_t* buffer, size_t used);
  void add(const auto& record, GpuOperation operation, std::string_view kernel = {});
  void fail(const std::string& cause);

  static inline ActivityTracer* instance_ = nullptr;

  Recorder& recorder_;
  LabelTable& labels_;
  CallLog calls_;
  std::atomic<bool> running_ = false;
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> buffers_given_ = 0;
  std::atomic<uint64_t> buffers_taken_ = 0;
  std::atomic<int64_t> transfers_ = 0;
  uint64_t origin_ns_ = 0;  // the run's start, by CUPTI's clock
  uint64_t dropped_ = 0;

  std::mutex mutex_;  // CUPTI's own thread brings buffers too
  TraceBuilder builder_;
};

}  // namespace pcsample
