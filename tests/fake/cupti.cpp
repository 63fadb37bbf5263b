// The simulated CUPTI's callbacks and PC sampling.
//
// A kernel's samples are three quarters `long_scoreboard` at offset 16, with half of those not
// issued, and the rest `selected` at offset 32.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <span>
#include <thread>

#include "tests/fake/failure.h"
#include "tests/fake/gpu.h"

namespace {

using fake::failure_of;
using fake::machine;

// In no order, as the real list is.
const std::vector<std::pair<uint32_t, const char*>> kReasons = {
    {15, "smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued"},
    {0, "smsp__pcsamp_sample_count"},
    {28, "smsp__pcsamp_warps_issue_stalled_selected"},
    {1, "smsp__pcsamp_samples_data_dropped"},
    {14, "smsp__pcsamp_warps_issue_stalled_long_scoreboard"}};

// Fewer than there can be, so that callers have to ask again.
constexpr size_t kPcsPerCall = 3;

struct Pc {
  const fake::Kernel* kernel;
  uint64_t offset;
  std::vector<CUpti_PCSamplingStallReason> counts;
};

// The GPU's mutex guards it.
struct Session {
  fake::Gpu& gpu;
  CUcontext context = nullptr;
  CUpti_PCSamplingData* configured = nullptr;
  std::deque<Pc> decoded;
  uint64_t total = 0;
  uint64_t internal = 0;
};

Session& session_of(CUcontext context) {
  static auto& sessions =
      *new std::array<Session, fake::kDevices>{{{machine().gpus[0]}, {machine().gpus[1]}}};
  return sessions.at(fake::device_of(context));
}

void decode(Session& session, bool flush) {
  for (const auto& [kernel, amount] : session.gpu.take(flush)) {
    const auto count = static_cast<uint32_t>(amount);
    const uint32_t stalled = count - count / 4;
    session.total += count;
    if (kernel->name.empty()) {
      session.internal += count;
    } else {
      session.decoded.push_back({kernel, 16, {{15, stalled / 2}, {0, stalled}, {14, stalled}}});
      session.decoded.push_back({kernel, 32, {{28, count - stalled}}});
    }
  }
}

// The totals come with the first records.
void copy_out(const Session& session, CUpti_PCSamplingData& data, size_t most) {
  data.totalNumPcs = std::min({most, data.collectNumPcs, session.decoded.size()});
  data.remainingNumPcs = session.decoded.size() - data.totalNumPcs;
  data.nonUsrKernelsTotalSamples = session.internal;
  data.droppedSamples = static_cast<uint64_t>(session.gpu.dropped);
  data.totalSamples = session.total + data.droppedSamples;
  for (size_t i = 0; i < data.totalNumPcs; ++i) {
    const Pc& pc = session.decoded[i];
    CUpti_PCSamplingPCData& record = data.pPcData[i];
    record.cubinCrc = pc.kernel->cubin_hash;
    record.functionIndex = pc.kernel->symbol;
    record.functionName = const_cast<char*>(pc.kernel->name.c_str());
    record.pcOffset = pc.offset;
    record.stallReasonCount = pc.counts.size();
    std::copy(pc.counts.begin(), pc.counts.end(), record.stallReason);
  }
}

// What Start, Stop and Disable have in common: they take a while, and wait for the GPU.
std::unique_lock<std::mutex> take_edge(const Session& session, std::chrono::microseconds duration) {
  std::unique_lock lock(fake::Gpu::mutex);
  const double until_us = session.gpu.busy_until();
  if (until_us >= fake::kForever) fake::deadlock("an edge met a kernel that never ends");
  lock.unlock();
  const double end_us =
      std::max(until_us, fake::Gpu::now_us()) + static_cast<double>(duration.count());
  ++machine().edges;
  do {
    if (machine().threads_in_driver > (fake::in_driver() ? 1 : 0)) {
      fake::deadlock("an edge met another thread in the driver");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  } while (fake::Gpu::now_us() < end_us);
  --machine().edges;
  lock.lock();
  session.gpu.advance();
  return lock;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = failure_of(__func__) ? 0 : CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** name) {
  *name = "CUPTI_ERROR";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t* device) {
  *device = fake::device_of(context);
  return failure_of(__func__).value_or(CUPTI_SUCCESS);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  machine().hooks.callback = callback;
  return failure_of(__func__).value_or(CUPTI_SUCCESS);
}

CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (const auto failure = failure_of(__func__)) return *failure;
  if (on == 0 && domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    fake::deadlock("a thread may get no entry callback after one was switched off");
  }
  machine().hooks.enabled.at(domain).at(id) = on != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char** name) {
  *name = "a driver call";
  return id < CUPTI_DRIVER_TRACE_CBID_SIZE ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiRegisterComputeCrcCallback(CUpti_ComputeCrcCallbackFunc hash) {
  machine().hooks.hash = hash;
  return failure_of(__func__).value_or(CUPTI_SUCCESS);
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* params) {
  Session& session = session_of(params->ctx);
  if (const auto failure = failure_of(__func__)) return *failure;
  const std::scoped_lock lock(fake::Gpu::mutex);
  if (session.context != nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  session.context = params->ctx;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams* params) {
  Session& session = session_of(params->ctx);
  if (const auto failure = failure_of(__func__)) return *failure;
  const auto lock = take_edge(session, std::chrono::milliseconds(5));
  session.gpu.take(true);
  session.gpu.sampling = session.gpu.overflowed = false;
  session.context = nullptr;
  session.decoded.clear();
  session.total = session.internal = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* params) {
  if (const auto failure = failure_of(__func__)) return *failure;
  *params->numStallReasons = kReasons.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* params) {
  for (size_t i = 0; i < params->numStallReasons; ++i) {
    params->stallReasonIndex[i] = kReasons.at(i).first;
    std::snprintf(params->stallReasons[i], CUPTI_STALL_REASON_STRING_SIZE, "%s",
                  kReasons[i].second);
  }
  return failure_of(__func__).value_or(CUPTI_SUCCESS);
}

// A failure shows only in the attributes' own status.
CUptiResult cuptiPCSamplingSetConfigurationAttribute(
    CUpti_PCSamplingConfigurationInfoParams* params) {
  Session& session = session_of(params->ctx);
  const CUptiResult status = failure_of(__func__).value_or(CUPTI_SUCCESS);
  const std::scoped_lock lock(fake::Gpu::mutex);
  for (auto& attribute : std::span(params->pPCSamplingConfigurationInfo, params->numAttributes)) {
    attribute.attributeStatus = status;
    const auto& data = attribute.attributeData;
    if (attribute.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD) {
      session.gpu.period = data.samplingPeriodData.samplingPeriod;
    }
    if (attribute.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER) {
      session.configured =
          static_cast<CUpti_PCSamplingData*>(data.samplingDataBufferData.samplingDataBuffer);
    }
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetConfigurationAttribute(
    CUpti_PCSamplingConfigurationInfoParams* params) {
  Session& session = session_of(params->ctx);
  const std::scoped_lock lock(fake::Gpu::mutex);
  params->pPCSamplingConfigurationInfo->attributeData.samplingPeriodData = {session.gpu.period};
  return failure_of(__func__).value_or(CUPTI_SUCCESS);
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams* params) {
  Session& session = session_of(params->ctx);
  ++machine().counters.sampling_calls;
  if (const auto failure = failure_of(__func__)) return *failure;
  const auto lock = take_edge(session, std::chrono::microseconds(200));
  session.gpu.sampling = true;
  session.gpu.backlog = 0;
  return CUPTI_SUCCESS;
}

// It copies the data to the configured buffer, and GetData then gives the same again.
CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams* params) {
  Session& session = session_of(params->ctx);
  ++machine().counters.sampling_calls;
  if (const auto failure = failure_of(__func__)) return *failure;
  const auto lock = take_edge(session, std::chrono::milliseconds(2));
  decode(session, true);
  copy_out(session, *session.configured, SIZE_MAX);
  session.gpu.sampling = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* params) {
  Session& session = session_of(params->ctx);
  ++machine().counters.sampling_calls;
  if (const auto failure = failure_of(__func__)) return *failure;
  const std::scoped_lock lock(fake::Gpu::mutex);
  if (session.context != params->ctx) return CUPTI_ERROR_INVALID_OPERATION;
  auto& data = *static_cast<CUpti_PCSamplingData*>(params->pcSamplingData);
  if (session.decoded.empty()) decode(session, false);
  if (session.gpu.overflowed) {
    data.hardwareBufferFull = 1;
    return CUPTI_ERROR_OUT_OF_MEMORY;
  }
  copy_out(session, data, kPcsPerCall);
  session.decoded.erase(session.decoded.begin(),
                        session.decoded.begin() + static_cast<ptrdiff_t>(data.totalNumPcs));
  session.total = session.internal = 0;
  session.gpu.dropped = 0;
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
