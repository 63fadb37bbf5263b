// What the driver calls that matter to the sampler mean, from their callbacks' data.
#pragma once

#include <optional>
#include <span>

#include "sampler/cuda_api.h"

namespace pcsample {

struct Launch {
  const void* handle = nullptr;  // of the kernel or the executable graph
  const char* name = nullptr;    // mangled; null for a graph
  CUstream stream = nullptr;
  uint64_t blocks = 0;  // 0 for a graph
  // These are known once the program has used a label.
  std::optional<bool> selected;  // by --kernels, for a kernel
  bool in_scope = false;         // of --nvtx-include
};

// The calls that launch, and cudaProfilerStart and Stop.
std::span<const CUpti_CallbackId> launch_calls();
std::span<const CUpti_CallbackId> profiler_switches();

std::optional<Launch> as_launch(CUpti_CallbackId id, const CUpti_CallbackData& call);

// The executable graph that the call destroys, or null.
const void* as_graph_destruction(CUpti_CallbackId id, const CUpti_CallbackData& call);

// A call that CUPTI takes no part in, so that it cannot deadlock with an edge. Frameworks make
// about twenty for each launch.
bool is_mere_query(CUpti_CallbackId id);

bool unloads_code(CUpti_CallbackId id);

// True for cudaProfilerStart, and false for Stop.
std::optional<bool> as_profiler_switch(CUpti_CallbackId id);

// The calls that begin or end a stream capture.
std::span<const CUpti_CallbackId> capture_calls();
bool begins_capture(CUpti_CallbackId id);

// At a call's exit: by how much it changed the number of captures under way.
int capture_change(CUpti_CallbackId id, const CUpti_CallbackData& call);

// Whether work on `stream` goes into a graph instead of to the GPU.
bool is_captured(CUstream stream);

}  // namespace pcsample
