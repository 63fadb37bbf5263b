// Runs code that needs much stack, whatever is left of the caller's.
#pragma once

#include <cstddef>
#include <functional>

namespace pcsample {

// Runs `work` on a new stack, `stack_bytes` larger than ordinary code needs, and rethrows what it
// threw. Signals wait meanwhile. Throws Error if there is no memory for the stack.
void run_with_stack(size_t stack_bytes, const std::function<void()>& work);

}  // namespace pcsample
