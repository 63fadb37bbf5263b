#include "sampler/pc_sampling.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "base/error.h"

namespace pcsample {
namespace {

// CUPTI's default of 1 MB is too small for programs with many kernels.
constexpr size_t kScratchBytes = 16 << 20;
constexpr size_t kConfiguredPcs = 16384;
constexpr size_t kFetchedPcs = 4096;
// Ends a fetch from a decoder that never runs dry.
constexpr int kMostCallsPerFetch = 1024;

constexpr std::string_view kStallPrefix = "smsp__pcsamp_warps_issue_stalled_";
constexpr std::string_view kNotIssuedSuffix = "_not_issued";

using Attribute = CUpti_PCSamplingConfigurationInfo;

}  // namespace

void PcSampling::Buffer::allocate(size_t pcs, size_t reasons) {
  records.assign(pcs, {.size = sizeof(CUpti_PCSamplingPCData)});
  // Left untouched, so that pages which CUPTI never fills take no memory.
  counts = std::make_unique_for_overwrite<CUpti_PCSamplingStallReason[]>(pcs * reasons);
  for (size_t i = 0; i < pcs; ++i) records[i].stallReason = &counts[i * reasons];
  data = {.size = sizeof data, .collectNumPcs = pcs, .pPcData = records.data()};
}

void PcSampling::enable(const Configuration& configuration) {
  CUpti_PCSamplingEnableParams params{.size = CUpti_PCSamplingEnableParamsSize, .ctx = context_};
  cupti().enable(&params);
  try {
    list_reasons();
    configure(configuration);
  } catch (const Error&) {
    CUpti_PCSamplingDisableParams undo{.size = CUpti_PCSamplingDisableParamsSize, .ctx = context_};
    cupti().disable.attempt(&undo);
    throw;
  }
}

void PcSampling::list_reasons() {
  size_t count = 0;
  CUpti_PCSamplingGetNumStallReasonsParams counting{
      .size = CUpti_PCSamplingGetNumStallReasonsParamsSize,
      .ctx = context_,
      .numStallReasons = &count};
  cupti().count_reasons(&counting);
  if (count == 0) {
    throw Error(
        "CUPTI knows no stall reasons for this GPU. Use a CUPTI as new as the driver, with its "
        "libnvperf_host.so beside it");
  }

  std::vector<uint32_t> indexes(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
  std::vector<char*> pointers(count);
  for (size_t i = 0; i < count; ++i) pointers[i] = names[i].data();
  CUpti_PCSamplingGetStallReasonsParams listing{.size = CUpti_PCSamplingGetStallReasonsParamsSize,
                                                .ctx = context_,
                                                .numStallReasons = count,
                                                .stallReasonIndex = indexes.data(),
                                                .stallReasons = pointers.data()};
  cupti().get_reasons(&listing);

  reasons_.clear();
  for (size_t i = 0; i < count; ++i) {
    std::string_view name = names[i].data();
    if (!name.starts_with(kStallPrefix)) continue;  // the list also has counters that are no stalls
    name.remove_prefix(kStallPrefix.size());
    const bool not_issued = name.ends_with(kNotIssuedSuffix);
    if (not_issued) name.remove_suffix(kNotIssuedSuffix.size());
    reasons_.push_back({indexes[i], std::string(name), not_issued});
  }
  configured_.allocate(kConfiguredPcs, count);
  fetched_.allocate(kFetchedPcs, count);
}

void PcSampling::configure(const Configuration& configuration) {
  const auto [period, buffer_bytes, decoder_sleep_ms] = configuration;
  std::vector<Attribute> attributes;
  const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
    return attributes.emplace_back(Attribute{.attributeType = type}).attributeData;
  };
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {period};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
      CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL)
      .enableStartStopControlData = {1};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {
      buffer_bytes};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SCRATCH_BUFFER_SIZE).scratchBufferSizeData = {
      kScratchBytes};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {
      &configured_.data};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_WORKER_THREAD_PERIODIC_SLEEP_SPAN)
      .workerThreadPeriodicSleepSpanData = {decoder_sleep_ms};

  CUpti_PCSamplingConfigurationInfoParams params{
      .size = CUpti_PCSamplingConfigurationInfoParamsSize,
      .ctx = context_,
      .numAttributes = attributes.size(),
      .pPCSamplingConfigurationInfo = attributes.data()};
  cupti().configure(&params);
  for (const Attribute& attribute : attributes) {
    check(attribute.attributeStatus, cupti().configure.name());
  }

  // Every count would be scaled wrongly if CUPTI had kept another period.
  params.numAttributes = 1;
  cupti().get_configuration(&params);
  const uint32_t taken = attributes.front().attributeData.samplingPeriodData.samplingPeriod;
  if (taken != period) throw Error(fmt::format("CUPTI took period {} for {}", taken, period));
}

void PcSampling::disable() {
  CUpti_PCSamplingDisableParams params{.size = CUpti_PCSamplingDisableParamsSize, .ctx = context_};
  cupti().disable(&params);
}

void PcSampling::start() {
  CUpti_PCSamplingStartParams params{.size = CUpti_PCSamplingStartParamsSize, .ctx = context_};
  cupti().start(&params);
}

void PcSampling::stop() {
  CUpti_PCSamplingStopParams params{.size = CUpti_PCSamplingStopParamsSize, .ctx = context_};
  cupti().stop(&params);
}

// What stop() leaves in the configured buffer comes through GetData as well, so it is not read.
bool PcSampling::fetch(const std::function<void(const CUpti_PCSamplingData&)>& consume) {
  CUpti_PCSamplingData& data = fetched_.data;
  CUpti_PCSamplingGetDataParams params{
      .size = CUpti_PCSamplingGetDataParamsSize, .ctx = context_, .pcSamplingData = &data};
  for (int call = 0; call < kMostCallsPerFetch; ++call) {
    data = {.size = sizeof data, .collectNumPcs = kFetchedPcs, .pPcData = fetched_.records.data()};
    const CUptiResult result = cupti().get_data.attempt(&params);
    if (result == CUPTI_ERROR_OUT_OF_MEMORY) return false;
    check(result, cupti().get_data.name());
    consume(data);
    if (data.hardwareBufferFull != 0) return false;
    if (data.remainingNumPcs == 0) break;
  }
  return true;
}

}  // namespace pcsample
