#include "sampler/continuous.h"

namespace pcsample {
namespace {

// Driver calls are watched only from the start of the exit. This is time for one that was already
// under way to end, and for a thread that is still at work to show itself at the gate.
constexpr int64_t kListenNs = 3 * kMillisecond;

}  // namespace

void Continuous::destroy() {
  context_.drain();
  context_.stop();
  context_.disable();
}

// Stop, unlike Disable, takes only milliseconds, and it brings the samples that the hardware keeps.
void Continuous::exit() {
  {
    const Gate::Closure closure(gate_);
    sleep_ns(kListenNs);
    if (context_.await_quiet(gate_, closure, kListenNs) && !closure.knocked()) {
      context_.stop();
      return;
    }
  }
  context_.catch_up();
}

}  // namespace pcsample
