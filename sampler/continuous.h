// Continuous collection: one window as long as the context's life, and nothing on the launch path.
#pragma once

#include "sampler/collector.h"

namespace pcsample {

// After an overflow sampling stays off: reviving it needs every thread out of the driver, and only
// callbacks on the launch path could ensure that.
class Continuous : public Collector {
 public:
  using Collector::Collector;

  void begin() override { context_.start(); }
  // CUPTI sums by PC until it is drained, so draining seldom saves work.
  void tick(bool writing) override {
    if (writing || context_.crossed_scope()) context_.drain();
  }
  void destroy() override;
  void exit() override;
};

}  // namespace pcsample
