#include "sampler/gate.h"

namespace pcsample {

// A thread counts itself in and then looks at `closed_`; a closure does the reverse. With
// sequential consistency at least one of them sees the other.
void Gate::enter() {
  if (depth_++ > 0) return;
  for (++inside_; closed_ != 0; ++inside_) {
    --inside_;
    knocked_ = true;
    closed_.wait(1);
  }
}

void Gate::leave() {
  if (depth_ == 0) {
    knocked_ = true;
  } else if (--depth_ == 0) {
    --inside_;
  }
}

Gate::Closure::Closure(Gate& gate) : gate_(gate) {
  gate_.knocked_ = false;
  gate_.closed_ = 1;
}

Gate::Closure::~Closure() {
  gate_.closed_ = 0;
  gate_.closed_.notify_all();
}

bool Gate::Closure::empty() const { return gate_.inside_ == (inside() ? 1 : 0); }

}  // namespace pcsample
