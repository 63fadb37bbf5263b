#include "sampler/sampled_context.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pcsample {
namespace {

// Waits are spun for this long, and slept through after that.
constexpr int64_t kSpinNs = 200'000;
constexpr int64_t kPollNs = 50'000;
// Even an idle GPU takes some microseconds to reach an event.
constexpr int64_t kHurriedPatienceNs = 2 * kMillisecond;

}  // namespace

Setup describe_gpu(CUcontext context) {
  uint32_t ordinal = 0;
  cupti().device_of(context, &ordinal);
  const auto device = static_cast<CUdevice>(ordinal);
  const auto attribute = [device](CUdevice_attribute which) {
    int value = 0;
    driver().device_attribute(&value, which, device);
    return static_cast<uint32_t>(value);
  };
  std::array<char, 256> name{};
  driver().device_name(name.data(), name.size() - 1, device);
  return {.device = device,
          .gpu_name = name.data(),
          .architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .clock_khz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)};
}

SampledContext::SampledContext(CUcontext context, const Setup& setup, Recorder& recorder)
    : context_(context), setup_(setup), recorder_(recorder), sampling_(context) {
  enable(setup.period);
  index_ = recorder.add_context(setup);
}

void SampledContext::enable(uint32_t period) {
  sampling_.enable(period, setup_.buffer_bytes);
  period_ = period;
  cold_ = true;
  overflowed_ = false;
  for (const PcSampling::Reason& reason : sampling_.reasons()) {
    stalls_.resize(std::max<size_t>(stalls_.size(), reason.index + 1));
    stalls_[reason.index] = {recorder_.stall(reason.stall), reason.not_issued};
  }
}

CUresult SampledContext::mark_queued_work() {
  if (marker_ == nullptr) {
    if (const CUresult pushed = driver().push_context.attempt(context_)) return pushed;
    const CUresult created = driver().create_event.attempt(&marker_, CU_EVENT_DISABLE_TIMING);
    driver().pop_context(nullptr);
    if (created != CUDA_SUCCESS) return created;
  }
  return driver().record_context.attempt(context_, marker_);
}

// A driver error here is the program's own: a kernel has faulted, and the GPU will run no more.
bool SampledContext::await_quiet(const Gate& gate, const Gate::Closure& closure,
                                 int64_t patience_ns) {
  const int64_t begin_ns = RunClock::now();
  const auto wait_more = [&] {
    const int64_t waited_ns = RunClock::now() - begin_ns;
    if (waited_ns >= (gate.hurried() ? std::min(patience_ns, kHurriedPatienceNs) : patience_ns)) {
      return false;
    }
    waited_ns < kSpinNs ? std::this_thread::yield() : sleep_ns(kPollNs);
    return true;
  };
  while (!closure.empty()) {
    if (gate.capturing() || !wait_more()) return false;
  }
  if (gate.capturing() || mark_queued_work() != CUDA_SUCCESS) return false;
  CUresult state = CUDA_SUCCESS;
  while ((state = driver().query_event.attempt(marker_)) == CUDA_ERROR_NOT_READY && wait_more()) {
  }
  return state == CUDA_SUCCESS;
}

void SampledContext::start() {
  sampling_.start();
  running_ = true;
  cold_ = false;
  whole_until_ns_ = arrived_ns_ = RunClock::now();
}

void SampledContext::stop() {
  sampling_.stop();
  drain();
  running_ = false;
  if (overflowed_) record(sampling_.salvage());
  recorder_.end_ongoing(index_);
}

void SampledContext::restart(uint32_t period) {
  sampling_.disable();
  enable(period);
  recorder_.report({.kind = IncidentKind::kPeriodCoarsened,
                    .context = index_,
                    .begin_ns = RunClock::now(),
                    .end_ns = RunClock::now(),
                    .count = period});
}

void SampledContext::drain() {
  if (!running_ || overflowed_) return;
  const uint64_t before = received_;
  overflowed_ = !sampling_.fetch([this](const CUpti_PCSamplingData& data) { record(data); });
  // The decoder works in rounds: what arrives now was taken from the GPU after the last arrival.
  if (received_ > before) whole_until_ns_ = std::exchange(arrived_ns_, RunClock::now());
  if (overflowed_) {
    recorder_.report_ongoing(
        {.kind = IncidentKind::kOverflow, .context = index_, .begin_ns = whole_until_ns_});
  }
}

void SampledContext::catch_up() {
  if (!running_ || overflowed_) return;
  sleep_ns(2 * PcSampling::kDecoderSleepNs);
  drain();
}

Index SampledContext::function_of(const CUpti_PCSamplingPCData& pc) {
  const std::pair<uint64_t, uint32_t> key(pc.cubinCrc, pc.functionIndex);
  auto found = functions_.find(key);
  if (found == functions_.end()) {
    // CUPTI shares the name between records, so it is never freed.
    const char* name = pc.functionName != nullptr ? pc.functionName : "[unnamed]";
    found = functions_.emplace(key, recorder_.function(pc.cubinCrc, name)).first;
  }
  return found->second;
}

void SampledContext::record(const CUpti_PCSamplingData& data) {
  const double weight = std::ldexp(1, static_cast<int>(period_ - setup_.period));
  Totals totals{.internal = data.nonUsrKernelsTotalSamples, .dropped = data.droppedSamples};
  uint64_t selected = 0;
  std::vector<Sample> samples;
  for (const CUpti_PCSamplingPCData& pc : std::span(data.pPcData, data.totalNumPcs)) {
    const Index function = function_of(pc);
    for (const auto [reason, count] : std::span(pc.stallReason, pc.stallReasonCount)) {
      const Stall stall = reason < stalls_.size() ? stalls_[reason] : Stall{};
      if (stall.index == kNone || count == 0) continue;
      if (!stall.not_issued) (function == kNone ? totals.filtered : selected) += count;
      if (function == kNone) continue;
      samples.push_back(
          {index_, function, static_cast<uint32_t>(pc.pcOffset), stall.index,
           stall.not_issued ? Counts{.raw_not_issued = count, .weighted_not_issued = weight * count}
                            : Counts{.raw = count, .weighted = weight * count}});
    }
  }
  totals.received = selected + totals.filtered + totals.internal + totals.dropped;
  totals.observed = weight * static_cast<double>(selected);
  if (totals.received == 0) return;
  recorder_.add(index_, totals, samples);
  received_ += totals.received;
  if (setup_.mode == Mode::kWindows) {
    for (const Sample& sample : samples) haul_.selected.add(sample);
    haul_.received += weight * static_cast<double>(totals.received);
  }
}

void SampledContext::give_up(const std::string& cause) {
  running_ = false;
  recorder_.end_ongoing(index_);
  if (received_ > 0) {
    recorder_.report_ongoing({.kind = IncidentKind::kSamplingEnded,
                              .context = index_,
                              .begin_ns = RunClock::now(),
                              .detail = cause});
  } else {
    recorder_.report({.kind = IncidentKind::kCannotSample, .context = index_, .detail = cause});
  }
}

}  // namespace pcsample
