// Counts the allocations and locks that are made inside launch callbacks.
#pragma once

#include <cstdint>

namespace fake {

uint64_t launch_allocations();
uint64_t launch_locks();

}  // namespace fake
