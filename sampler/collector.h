// A way to collect one context's samples.
#pragma once

#include "sampler/driver_calls.h"
#include "sampler/gate.h"
#include "sampler/sampled_context.h"

namespace pcsample {

// Called by one thread at a time. After an Error only settle() is called again.
class Collector {
 public:
  Collector(CUcontext context, const Setup& setup, Recorder& recorder, Gate& gate)
      : context_(context, setup, recorder), gate_(gate) {}
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  SampledContext& context() { return context_; }

  // The context is new, so it has no work and no other user.
  virtual void begin() = 0;
  // From the helper thread, often. `writing` says that the part is about to be written.
  virtual void tick(bool writing) = 0;
  // Tells the recorder what has been kept back. Calls nothing of CUDA's.
  virtual void settle() {}
  // The context is about to be destroyed, which waits for its work anyway.
  virtual void destroy() = 0;
  // The process is exiting, and must not wait for the GPU.
  virtual void exit() = 0;

  // These come only while the driver's calls are watched, and before the call that they tell of.
  virtual void launch(const Launch&) {}
  virtual void begin_capture() {}
  virtual void destroy_graph(const void*) {}
  virtual void begin_unload() {}

  // From inside the driver, however the module comes to be unloaded.
  virtual void unload_module() { context_.drain(); }

 protected:
  SampledContext context_;
  Gate& gate_;
};

}  // namespace pcsample
