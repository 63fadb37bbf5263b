// The entries that Kokkos calls, having loaded the library through KOKKOS_TOOLS_LIBS.

#include <cstdint>

#include "sampler/open_labels.h"
#include "sampler/shield.h"

namespace {

// Their addresses are domains.
constexpr char kPatterns = 'p';
constexpr char kRegions = 'r';

void push(const char& domain, const char* name) {
  pcsample::shielded([&] { pcsample::open_labels::push(&domain, name); });
}

void begin_pattern(const char* name, uint64_t* id) {
  *id = 0;
  push(kPatterns, name);
}

void end_pattern() { pcsample::open_labels::pop(&kPatterns); }

}  // namespace

extern "C" {

// The settings begin with this flag. Left on, Kokkos waits for the GPU around every kernel.
void kokkosp_request_tool_settings(uint32_t, bool* requires_global_fencing) {
  *requires_global_fencing = false;
}

void kokkosp_begin_parallel_for(const char* name, uint32_t, uint64_t* id) {
  begin_pattern(name, id);
}
void kokkosp_begin_parallel_reduce(const char* name, uint32_t, uint64_t* id) {
  begin_pattern(name, id);
}
void kokkosp_begin_parallel_scan(const char* name, uint32_t, uint64_t* id) {
  begin_pattern(name, id);
}
void kokkosp_end_parallel_for(uint64_t) { end_pattern(); }
void kokkosp_end_parallel_reduce(uint64_t) { end_pattern(); }
void kokkosp_end_parallel_scan(uint64_t) { end_pattern(); }

void kokkosp_push_profile_region(const char* name) { push(kRegions, name); }
void kokkosp_pop_profile_region() { pcsample::open_labels::pop(&kRegions); }
}
