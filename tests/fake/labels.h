// Labels as programs make them: through the real NVTX, and as Kokkos calls its tools.
#pragma once

#include <string>

namespace fake {

// `how` is nvtx, wide, domain, process, kokkos or region. Closing ends the latest of that sort.
void open_label(const std::string& how, const std::string& name);
void close_label(const std::string& how);

// For before threads use it: ThreadSanitizer takes NVTX's lazy start for a race.
void start_nvtx();

}  // namespace fake
