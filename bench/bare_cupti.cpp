// The floor for overhead: the least that an injected library can do to sample continuously. It
// shares no code with the sampler, keeps nothing, and prints only how many samples it got. Its
// period and buffers are pcsample's defaults on an H100.

#include <cupti.h>
#include <cupti_pcsampling.h>

#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

struct Buffer {
  static constexpr size_t kPcs = 4096;
  static constexpr size_t kReasons = 64;

  Buffer() {
    for (size_t i = 0; i < kPcs; ++i) {
      records[i] = {.size = sizeof records[i], .stallReason = &counts[i * kReasons]};
    }
  }

  std::vector<CUpti_PCSamplingStallReason> counts{kPcs * kReasons};
  std::vector<CUpti_PCSamplingPCData> records{kPcs};
  CUpti_PCSamplingData data{.size = sizeof data, .collectNumPcs = kPcs, .pPcData = records.data()};
};

CUcontext context = nullptr;
Buffer configured;
Buffer fetched;
uint64_t samples = 0;
std::atomic<bool> exiting = false;
std::thread helper;

void drain() {
  CUpti_PCSamplingGetDataParams params{CUpti_PCSamplingGetDataParamsSize, nullptr, context,
                                       &fetched.data};
  while (cuptiPCSamplingGetData(&params) == CUPTI_SUCCESS) {
    samples += fetched.data.totalSamples;
    if (fetched.data.remainingNumPcs == 0) break;
  }
}

void finish() {
  exiting = true;
  helper.join();
  CUpti_PCSamplingDisableParams params{CUpti_PCSamplingDisableParamsSize, nullptr, context};
  cuptiPCSamplingDisable(&params);
  std::printf("bare_samples %" PRIu64 "\n", samples + configured.data.totalSamples);
}

void CUPTIAPI begin(void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* resource) {
  if (context != nullptr) return;
  context = static_cast<const CUpti_ResourceData*>(resource)->context;
  CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, context};
  cuptiPCSamplingEnable(&enable);

  std::vector<CUpti_PCSamplingConfigurationInfo> attributes = {
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
       .attributeData = {.samplingPeriodData = {17}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
       .attributeData = {.hardwareBufferSizeData = {32 << 20}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SCRATCH_BUFFER_SIZE,
       .attributeData = {.scratchBufferSizeData = {16 << 20}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
       .attributeData = {.samplingDataBufferData = {&configured.data}}}};
  CUpti_PCSamplingConfigurationInfoParams configure{CUpti_PCSamplingConfigurationInfoParamsSize,
                                                    nullptr, context, attributes.size(),
                                                    attributes.data()};
  cuptiPCSamplingSetConfigurationAttribute(&configure);

  // Short naps, so that the exit does not wait for a long one.
  helper = std::thread([] {
    for (int nap = 1; !exiting; ++nap) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      if (nap % 100 == 0) drain();
    }
  });
  std::atexit(finish);
}

}  // namespace

extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  cuptiSubscribe(&subscriber, begin, nullptr);
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  return 1;
}
