#include "sampler/activity_tracer.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "sampler/shield.h"
#include "sampler/usage.h"

namespace pcsample {
namespace {

// About 2,400 kernels. Each launching thread has its own.
constexpr size_t kBufferBytes = 512 << 10;

// The records that are read are those of CUDA 12.8, which later ones have only added fields to.
constexpr uint32_t kFirstUnknownCupti = 140000;

Activity activity_of_copy(uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return Activity::kToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return Activity::kToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
      return Activity::kOnDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return Activity::kBetweenDevices;
    default:
      return Activity::kOtherCopy;
  }
}

Extent extent(int32_t x, int32_t y, int32_t z) {
  return {static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
}

}  // namespace

void ActivityTracer::start() try {
  if (instance_ != nullptr) return;
  instance_ = this;
  if (describe_cupti(cupti().library).version >= kFirstUnknownCupti) {
    throw Error("this CUPTI's records are newer than pcsample knows; use a newer pcsample");
  }
  const HelperName name;
  cupti().timestamp(&origin_ns_);
  origin_ns_ -= RunClock::now();
  cupti().set_buffer_callbacks(give_buffer, take_buffer);
  size_t earlier = 0;  // records of functions, which had no buffer to go to
  cupti().count_dropped.attempt(nullptr, 0, &earlier);
  // Tracing kernels alone is reported to use up the GPU's buffers in long runs of graphs.
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    cupti().enable_activity(kind);
    running_ = true;
  }
} catch (const std::exception& error) {
  fail(error.what());
}

void ActivityTracer::fail(const std::string& cause) {
  if (failed_.exchange(true)) return;
  recorder_.report(
      {.kind = IncidentKind::kTraceFailed, .begin_ns = RunClock::now(), .detail = cause});
}

// With no buffer CUPTI drops records, and counts them.
void ActivityTracer::give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  shielded([&] { *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes)); });
  *size = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
  if (*buffer != nullptr) ++instance_->buffers_given_;
}

void ActivityTracer::take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used) {
  if (buffer == nullptr) return;
  shielded([&] {
    const std::unique_ptr<uint8_t, void (*)(void*)> owner(buffer, std::free);
    try {
      instance_->read(buffer, used);
    } catch (const std::exception& error) {
      instance_->fail(error.what());
    }
  });
  ++instance_->buffers_taken_;
}

void ActivityTracer::add(const auto& record, GpuOperation operation, std::string_view kernel) {
  if (operation.key.activity != Activity::kKernel && record.graphId == 0) ++transfers_;
  const Scope& scope = recorder_.scope();
  if (record.start > origin_ns_ && record.end >= record.start) {
    operation.begin_ns = static_cast<int64_t>(record.start - origin_ns_);
    operation.end_ns = static_cast<int64_t>(record.end - origin_ns_);
  }
  const CallLog::Call call = calls_.look_up(record.correlationId);
  if (!call.wanted || !scope.covers(operation.timed() ? operation.begin_ns : RunClock::now()) ||
      !scope.has_device(record.deviceId)) {
    return;
  }
  operation.key.device = record.deviceId;
  operation.key.stream = record.streamId;
  operation.key.label = call.label;
  operation.call = call.number;
  operation.in_graph = record.graphId != 0;
  // One that could not be read back would cost the whole profile.
  if (operation.end_ns >= kLatestTraceNs || operation.key.device >= kMostDevices) {
    throw Error("CUPTI gave a record that makes no sense");
  }
  builder_.add(operation, kernel);
}

void ActivityTracer::read(uint8_t* buffer, size_t used) {
  const std::scoped_lock lock(mutex_);
  CUpti_Activity* record = nullptr;
  while (used > 0) {
    const CUptiResult result = cupti().next_record.attempt(buffer, used, &record);
    if (result == CUPTI_ERROR_MAX_LIMIT_REACHED) return;
    check(result, cupti().next_record.name());
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
      add(kernel,
          {.grid = extent(kernel.gridX, kernel.gridY, kernel.gridZ),
           .block = extent(kernel.blockX, kernel.blockY, kernel.blockZ)},
          kernel.name != nullptr ? kernel.name : "[unnamed]");
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
      add(copy, {.key = {activity_of_copy(copy.copyKind)}, .bytes = copy.bytes});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
      const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record);
      add(copy, {.key = {Activity::kBetweenDevices}, .bytes = copy.bytes});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
      add(fill, {.key = {Activity::kFill}, .bytes = fill.bytes});
    }
  }
}

void ActivityTracer::collect(Recorder::Flush kind) {
  if (!running_) return;
  const bool last = kind == Recorder::Flush::kLast;
  try {
    const uint64_t given = buffers_given_;
    cupti().flush_activities(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    size_t dropped = 0;
    cupti().count_dropped(nullptr, 0, &dropped);
    if (dropped > 0) {
      recorder_.replace({.kind = IncidentKind::kTraceDropped, .count = dropped_ += dropped});
    }
    if (last && buffers_taken_ < given) {
      throw Error("CUPTI kept records back, as it does if the program has a profiler of its own");
    }
  } catch (const std::exception& error) {
    fail(error.what());
  }
  const std::scoped_lock lock(mutex_);
  Trace trace = builder_.take();
  trace.labels = labels_.take_new();
  recorder_.add(trace);
  if (builder_.overflowed() || labels_.overflowed() || calls_.overflowed()) {
    recorder_.replace({.kind = IncidentKind::kTraceCoarsened});
  }
}

}  // namespace pcsample
