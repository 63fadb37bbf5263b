#include "sampler/driver_calls.h"

#include <cupti.h>

#include <algorithm>
#include <array>

namespace pcsample {
namespace {

constexpr auto kQueries = std::to_array<CUpti_CallbackId>({
  CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent, CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice,
      CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState,
      CUPTI_DRIVER_TRACE_CBID_cuDeviceGetAttribute, CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute,
      CUPTI_DRIVER_TRACE_CBID_cuStreamIsCapturing, CUPTI_DRIVER_TRACE_CBID_cuStreamIsCapturing_ptsz,
#if CUDA_VERSION >= 13000
      CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice_v2,
#endif
});

constexpr size_t kEndingCalls = 2;
constexpr auto kCaptureCalls = std::to_array<CUpti_CallbackId>({
    CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
    CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz,
});

constexpr auto kLaunchCalls = std::to_array<CUpti_CallbackId>({
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
});

constexpr auto kProfilerSwitches = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop});

bool among(std::span<const CUpti_CallbackId> ids, CUpti_CallbackId id) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

template <typename Params>
const Params& params_of(const CUpti_CallbackData& call) {
  return *static_cast<const Params*>(call.functionParams);
}

uint64_t blocks_of(const auto& shape) {
  return uint64_t{shape.gridDimX} * shape.gridDimY * shape.gridDimZ;
}

// A `_ptsz` call has its twin's parameters, but its null stream is the thread's own.
std::optional<Launch> decode(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const char* name = call.symbolName != nullptr ? call.symbolName : "[unnamed]";
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz: {
      const auto& params = params_of<cuLaunchKernel_params>(call);
      return Launch{params.f, name, params.hStream, blocks_of(params)};
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz: {
      const auto& params = params_of<cuLaunchCooperativeKernel_params>(call);
      return Launch{params.f, name, params.hStream, blocks_of(params)};
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz: {
      const auto& params = params_of<cuLaunchKernelEx_params>(call);
      if (params.config == nullptr) return std::nullopt;
      return Launch{params.f, name, params.config->hStream, blocks_of(*params.config)};
    }
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz: {
      const auto& params = params_of<cuGraphLaunch_params>(call);
      return Launch{params.hGraph, nullptr, params.hStream};
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

std::span<const CUpti_CallbackId> launch_calls() { return kLaunchCalls; }
std::span<const CUpti_CallbackId> profiler_switches() { return kProfilerSwitches; }

std::optional<Launch> as_launch(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  std::optional<Launch> launch = decode(id, call);
  if (launch && launch->stream == nullptr &&
      std::string_view(call.functionName).ends_with("_ptsz")) {
    launch->stream = CU_STREAM_PER_THREAD;
  }
  return launch;
}

const void* as_graph_destruction(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (id != CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy) return nullptr;
  return params_of<cuGraphExecDestroy_params>(call).hGraphExec;
}

bool is_mere_query(CUpti_CallbackId id) { return among(kQueries, id); }

bool unloads_code(CUpti_CallbackId id) {
  return id == CUPTI_DRIVER_TRACE_CBID_cuModuleUnload ||
         id == CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload;
}

std::optional<bool> as_profiler_switch(CUpti_CallbackId id) {
  if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart) return true;
  if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) return false;
  return std::nullopt;
}

std::span<const CUpti_CallbackId> capture_calls() { return kCaptureCalls; }

bool begins_capture(CUpti_CallbackId id) {
  return among(capture_calls().subspan(kEndingCalls), id);
}

int capture_change(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (!among(kCaptureCalls, id)) return 0;
  const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
  if (begins_capture(id)) return result == CUDA_SUCCESS ? 1 : 0;
  // In doubt a capture counts as still under way: that costs samples, and harms nothing.
  const bool ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                     result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
  return ended ? -1 : 0;
}

bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  driver().is_capturing.attempt(stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace pcsample
