// The NVTX ranges and Kokkos labels that are open now. They can begin before CUDA does, and go on
// after exit() has begun, so nothing here is ever destroyed.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace pcsample::open_labels {

// Of the calling thread. Each domain's labels nest among themselves.
void push(const void* domain, std::string_view name);
void pop(const void* domain);

// Of the whole process. They need not nest.
uint64_t start(std::string_view name);
void end(uint64_t id);

// The process's and then the calling thread's, outermost first: at most kMostLabelDepth, each cut
// to kLongestLabel. `visit` must not open or close one.
void for_each(const std::function<void(std::string_view)>& visit);

// Calls `action` when the first label is opened, or now if one has been. It may call it twice.
void await_first(void (*action)());

// A copy that lasts, at one address for equal texts.
const char* keep(std::string_view text);

}  // namespace pcsample::open_labels
