// CUPTI's PC sampling of one context: its calls, its configuration and its buffers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sampler/cuda_api.h"

namespace pcsample {

// Every failure is an Error. start(), stop() and disable() can hang unless the GPU is idle and no
// other thread is in the driver.
class PcSampling {
 public:
  struct Configuration {
    uint32_t period = 0;
    uint64_t buffer_bytes = 0;
    uint32_t decoder_sleep_ms = 0;  // between the rounds of CUPTI's decoding thread
  };

  struct Reason {
    uint32_t index = 0;  // CUPTI's, which differs by device
    std::string stall;
    bool not_issued = false;  // a subset of the reason that has the same `stall`
  };

  explicit PcSampling(CUcontext context) : context_(context) {}

  // Leaves sampling stopped. The first start() after it allocates the buffer, which is slow.
  void enable(const Configuration& configuration);
  void disable();
  void start();
  void stop();

  const std::vector<Reason>& reasons() const { return reasons_; }

  // Hands over what CUPTI has decoded so far, or all of it after stop(). Returns false once the
  // hardware buffer has overflowed, which only disable() and enable() mend.
  bool fetch(const std::function<void(const CUpti_PCSamplingData&)>& consume);

  // After an overflow and a stop(): the samples from before the overflow, which fetch() withholds.
  const CUpti_PCSamplingData& salvage() const { return configured_.data; }

 private:
  struct Buffer {
    void allocate(size_t pcs, size_t reasons);

    CUpti_PCSamplingData data{};
    std::vector<CUpti_PCSamplingPCData> records;
    std::unique_ptr<CUpti_PCSamplingStallReason[]> counts;
  };

  void list_reasons();
  void configure(const Configuration& configuration);

  CUcontext context_;
  std::vector<Reason> reasons_;
  Buffer configured_;
  Buffer fetched_;
};

}  // namespace pcsample
