// The simulated driver: what the program calls, and the part of libcuda that the sampler does.

#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "tests/fake/gpu.h"

namespace fake {
namespace {

thread_local int driver_depth = 0;
thread_local bool in_launch = false;
thread_local bool in_resource = false;
thread_local uint32_t correlation = 0;
std::atomic<uint32_t> last_correlation = 0;
const Kernel internal;
std::atomic<CUcontext> current_context = nullptr;

// Every module is loaded at one address, and CUPTI forgets one only while it is sampling.
uint64_t known_hash = 0;
bool module_remembered = false;

// One capture at a time. The GPU's mutex guards it.
struct Capture {
  CUstream stream = nullptr;
  bool invalidated = false;
  std::vector<Job> jobs;
} capture;

struct Event {
  double due_us = 0;
};

// CUPTI numbers only the calls that it takes part in.
bool is_numbered(CUpti_CallbackId id) {
  return id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
         machine().hooks.enabled[CUPTI_CB_DOMAIN_DRIVER_API].at(id) ||
         (machine().tracing && (id == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch ||
                                id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync ||
                                id == CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async));
}

// Runs `body` inside the driver, between the call's two callbacks.
template <typename Body>
CUresult call(CUpti_CallbackId id, const char* name, const void* params, const Body& body,
              const char* symbol = nullptr) {
  CUresult result = CUDA_SUCCESS;
  uint32_t own_correlation = 0;
  while (own_correlation == 0 && is_numbered(id)) own_correlation = ++last_correlation;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionName = name,
                          .functionParams = params,
                          .functionReturnValue = &result,
                          .symbolName = symbol,
                          .context = current_context,
                          .correlationId = own_correlation};
  const auto fire = [&] {
    in_launch = symbol != nullptr;
    const bool fired = machine().hooks.fire(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    in_launch = false;
    return fired;
  };
  if (fire() && symbol != nullptr) ++machine().counters.launch_callbacks;
  if (driver_depth++ == 0) ++machine().threads_in_driver;
  correlation = own_correlation;
  body(result);
  if (--driver_depth == 0) --machine().threads_in_driver;
  data.callbackSite = CUPTI_API_EXIT;
  fire();
  return result;
}

void fire_resource(CUpti_CallbackId id, CUcontext context, void* descriptor = nullptr) {
  const CUpti_ResourceData data{.context = context, .resourceDescriptor = descriptor};
  in_resource = true;
  machine().hooks.fire(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
  in_resource = false;
}

void fire_module(CUpti_CallbackId id, std::string image) {
  CUpti_ModuleResourceData module{.cubinSize = image.size(), .pCubin = image.data()};
  fire_resource(id, current_context, &module);
  std::fill(image.begin(), image.end(), '\0');  // the bytes are valid only in the callback
}

void submit(const Job& job, CUstream stream, bool in_graph = false) {
  const std::scoped_lock lock(Gpu::mutex);
  if (stream != nullptr && stream == capture.stream) return capture.jobs.push_back(job);
  const double begin_us = current_gpu().submit(job, stream);
  const double end_us = begin_us + job.duration_us;
  if (!machine().tracing) return;
  if (job.releases) {
    for (Traced& other : machine().traced) other.end_us = std::min(other.end_us, end_us);
  }
  machine().traced.push_back(
      {job, device_of(current_context), stream, correlation, in_graph, begin_us, end_us});
}

CUgraphExec handle_of(const std::vector<Job>& graph) {
  return reinterpret_cast<CUgraphExec>(const_cast<std::vector<Job>*>(&graph));
}

}  // namespace

bool in_driver() { return driver_depth > 0; }
bool in_launch_callback() { return in_launch; }
bool in_resource_callback() { return in_resource; }

void initialize() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  if (library != nullptr) reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
}

int device_of(CUcontext context) { return *reinterpret_cast<int*>(context); }
Gpu& gpu_of(CUcontext context) { return machine().gpus.at(device_of(context)); }
Gpu& current_gpu() { return gpu_of(current_context); }

void skip_calls(uint32_t count) { last_correlation += count; }

void switch_profiler(bool on) {
  call(on ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop,
       "cuProfilerStartOrStop", nullptr, [](CUresult&) {});
}

CUcontext create_context(int device) {
  static auto& contexts = *new std::list<int>;
  auto* const context = reinterpret_cast<CUcontext>(&contexts.emplace_back(device));
  call(CUPTI_DRIVER_TRACE_CBID_cuCtxCreate_v2, "cuCtxCreate_v2", nullptr, [&](CUresult&) {
    current_context = context;
    fire_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, context);
  });
  return context;
}

void destroy_context(CUcontext context) {
  call(CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2, "cuCtxDestroy_v2", nullptr,
       [&](CUresult&) { fire_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context); });
}

uint64_t load_module(const std::string& image) {
  uint64_t hash = 0;
  if (const auto compute = machine().hooks.hash.load()) compute(image.data(), image.size(), &hash);
  call(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, "cuModuleLoadData", nullptr,
       [&](CUresult&) { fire_module(CUPTI_CBID_RESOURCE_MODULE_LOADED, image); });
  if (!module_remembered && !machine().records_functions) known_hash = hash;
  module_remembered = true;
  return known_hash;
}

void unload_module(const std::string& image) {
  call(CUPTI_DRIVER_TRACE_CBID_cuModuleUnload, "cuModuleUnload", nullptr, [&](CUresult&) {
    fire_module(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, image);
    const std::scoped_lock lock(Gpu::mutex);
    if (current_gpu().sampling) module_remembered = false;
  });
}

void launch(const Job& job, CUstream stream) {
  // A reloaded module's kernel gets the handle of the one before it.
  static std::array<char, 16> handles;
  const cuLaunchKernel_params params{
      .f = reinterpret_cast<CUfunction>(&handles.at(job.kernel->symbol)),
      .gridDimX = static_cast<unsigned>(job.sms),
      .gridDimY = 1,
      .gridDimZ = 1,
      .hStream = stream};
  ++machine().counters.launches;
  call(
      CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel", &params,
      [&](CUresult&) { submit(job, stream); }, job.kernel->name.c_str());
}

void clear_memory(double duration_us) {
  call(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, "cuMemsetD8Async", nullptr, [&](CUresult&) {
    submit({&internal, duration_us}, nullptr);
  });
}

void copy(const Job& job, CUstream stream) {
  call(CUPTI_DRIVER_TRACE_CBID_cuMemcpyAsync, "cuMemcpyAsync", nullptr, [&](CUresult&) {
    submit({&internal, job.duration_us, 0, false, job.copy_kind, job.bytes}, stream);
  });
}

void synchronize() {
  call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, "cuCtxSynchronize", nullptr, [](CUresult&) {
    std::unique_lock lock(Gpu::mutex);
    const double wait_us = current_gpu().busy_until() - Gpu::now_us();
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(std::max(0.0, wait_us)));
  });
}

void begin_capture(CUstream stream) {
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, "cuStreamBeginCapture_v2", nullptr,
       [&](CUresult&) {
         const std::scoped_lock lock(Gpu::mutex);
         capture = {.stream = stream};
       });
}

std::vector<Job> end_capture(CUstream) {
  Capture ended;
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, "cuStreamEndCapture", nullptr, [&](CUresult&) {
    const std::scoped_lock lock(Gpu::mutex);
    std::swap(ended, capture);
  });
  if (ended.invalidated) {
    std::fputs("the capture was invalidated\n", stderr);
    std::exit(1);
  }
  return ended.jobs;
}

void launch_graph(const std::vector<Job>& graph) {
  const cuGraphLaunch_params params{.hGraph = handle_of(graph)};
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, "cuGraphLaunch", &params, [&](CUresult&) {
    for (const Job& job : graph) submit(job, nullptr, true);
  });
}

void destroy_graph(const std::vector<Job>& graph) {
  const cuGraphExecDestroy_params params{handle_of(graph)};
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy, "cuGraphExecDestroy", &params, [](CUresult&) {});
}

}  // namespace fake

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) {
  return fake::call(CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion, "cuDriverGetVersion", nullptr,
                    [version](CUresult&) { *version = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult, const char** name) {
  *name = "CUDA_ERROR";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "Simulated H100");
  return CUDA_SUCCESS;
}

// Each process has GPUs of its own, unless $FAKE_HOST names the ones that it shares.
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  const char* host = std::getenv("FAKE_HOST");
  std::snprintf(uuid->bytes, sizeof uuid->bytes, "%d %s", device,
                host != nullptr ? host : std::to_string(getpid()).c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, fake::kSms},
      {CU_DEVICE_ATTRIBUTE_MPS_ENABLED, 0},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, fake::kClockKhz}};
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *free = *total = size_t{80} << 30;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return CUDA_SUCCESS; }

CUresult cuEventCreate(CUevent* event, unsigned) {
  static auto& events = *new std::list<fake::Event>;
  const std::scoped_lock lock(fake::Gpu::mutex);
  *event = reinterpret_cast<CUevent>(&events.emplace_back());
  return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return fake::call(
      CUPTI_DRIVER_TRACE_CBID_cuCtxRecordEvent, "cuCtxRecordEvent", nullptr, [&](CUresult& result) {
        const std::scoped_lock lock(fake::Gpu::mutex);
        reinterpret_cast<fake::Event*>(event)->due_us = fake::gpu_of(context).busy_until();
        if (fake::capture.stream == nullptr) return;
        fake::capture.invalidated = true;
        result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
      });
}

CUresult cuEventQuery(CUevent event) {
  const bool done = reinterpret_cast<fake::Event*>(event)->due_us <= fake::Gpu::now_us();
  return done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  const std::scoped_lock lock(fake::Gpu::mutex);
  const bool active = stream != nullptr && stream == fake::capture.stream;
  *status = active ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
