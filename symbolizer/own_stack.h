// Runs code that needs much stack, whatever is left of the caller's.
#pragma once

#include <cstddef>
#include <functional>

namespace pcsample {

// Runs `work` on a thread with `stack_bytes` more stack than ordinary code needs, waits for it, and
// rethrows what it threw. The thread takes no signals. Throws Error if it cannot start.
void run_with_stack(size_t stack_bytes, const std::function<void()>& work);

}  // namespace pcsample
