// Kernels whose hot line and stall reason are known by construction. That line ends in a comment
// `hot: REASON`, which the tests read.
#pragma once

#include <functional>

namespace kernels {

// Queues one launch, of about a millisecond on an H100, on the default stream.
using Launcher = std::function<void()>;

Launcher prepare_pointer_chase();
Launcher prepare_fma_chain();
Launcher prepare_bank_conflicts();
Launcher prepare_unbalanced_barrier();
Launcher prepare_atomics();
Launcher prepare_uncoalesced();

}  // namespace kernels
