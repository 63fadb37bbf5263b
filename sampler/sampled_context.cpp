#include "sampler/sampled_context.h"

#include <algorithm>
#include <cmath>

namespace pcsample {
namespace {

// Waits are spun for this long, and slept through after that.
constexpr int64_t kSpinNs = 200'000;
constexpr int64_t kPollNs = 50'000;
// Even an idle GPU takes some microseconds to reach an event.
constexpr int64_t kHurriedPatienceNs = 2 * kMillisecond;

// What a round of the decoder takes when it keeps up.
constexpr int64_t kRoundNs = 15 * kMillisecond;

// Each round has a fixed cost. But a round can be fetched only until the next finds an overflow, so
// a window's first must be short enough for the buffer to last while it is decoded.
uint32_t decoder_sleep_ms(const Setup& setup) { return setup.mode == Mode::kWindows ? 1 : 50; }

// Runs a driver call that needs the context to be current.
template <typename Call>
CUresult within(CUcontext context, const Call& call) {
  if (const CUresult pushed = driver().push_context.attempt(context)) return pushed;
  const CUresult result = call();
  driver().pop_context(nullptr);
  return result;
}

}  // namespace

int64_t free_gpu_bytes(CUcontext context) {
  size_t free = 0;
  size_t total = 0;
  within(context, [&] { return driver().memory_info.attempt(&free, &total); });
  return static_cast<int64_t>(free);
}

Setup describe_gpu(CUcontext context) {
  uint32_t ordinal = 0;
  cupti().device_of(context, &ordinal);
  const auto device = static_cast<CUdevice>(ordinal);
  return {.device = device,
          .gpu_name = device_name(device),
          .architecture = architecture_of(device),
          .sm_count = attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .clock_khz = attribute_of(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE)};
}

SampledContext::SampledContext(CUcontext context, const Setup& setup, Recorder& recorder)
    : context_(context), setup_(setup), recorder_(recorder), sampling_(context) {
  enable(setup.period);
  index_ = recorder.add_context(setup);
}

void SampledContext::enable(uint32_t period) {
  sampling_.enable({period, setup_.buffer_bytes, decoder_sleep_ms(setup_)});
  period_ = period;
  overflowed_ = false;
  for (const PcSampling::Reason& reason : sampling_.reasons()) {
    stalls_.resize(std::max<size_t>(stalls_.size(), reason.index + 1));
    stalls_[reason.index] = {recorder_.stall(reason.stall), reason.not_issued};
  }
}

CUresult SampledContext::mark_queued_work() {
  if (marker_ == nullptr) {
    const CUresult created = within(context_, [this] {
      return driver().create_event.attempt(&marker_, CU_EVENT_DISABLE_TIMING);
    });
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

// A window was opened for a launch at a chosen time, however late its samples come.
bool SampledContext::is_timely() const {
  return setup_.mode == Mode::kWindows || recorder_.scope().covers(RunClock::now());
}

void SampledContext::start() {
  sampling_.start();
  timely_ = is_timely();
  whole_until_ns_ = arrived_ns_ = RunClock::now();
}

void SampledContext::stop() {
  sampling_.stop();
  drain();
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
  if (overflowed_) return;
  const uint64_t before = received_;
  overflowed_ = !sampling_.fetch([this](const CUpti_PCSamplingData& data) { record(data); });
  // What Stop saves after an overflow is older still.
  if (!overflowed_) timely_ = is_timely();
  // The decoder works in rounds: what arrives now was taken from the GPU after the last arrival.
  if (received_ > before) whole_until_ns_ = std::exchange(arrived_ns_, RunClock::now());
  if (overflowed_) {
    recorder_.report_ongoing(
        {.kind = IncidentKind::kOverflow, .context = index_, .begin_ns = whole_until_ns_});
  }
}

void SampledContext::catch_up() {
  if (overflowed_) return;
  sleep_ns(decoder_sleep_ms(setup_) * kMillisecond + kRoundNs);
  drain();
}

void SampledContext::select_callees(bool on) {
  if (on) forget_filtered();
  selects_callees_ = on;
}

void SampledContext::forget_filtered() {
  std::erase_if(functions_, [](const auto& entry) { return entry.second == kNone; });
}

Index SampledContext::function_of(const CUpti_PCSamplingPCData& pc) {
  const std::pair<uint64_t, uint32_t> key(pc.cubinCrc, pc.functionIndex);
  auto found = functions_.find(key);
  if (found == functions_.end()) {
    // CUPTI shares the name between records, so it is never freed.
    const char* name = pc.functionName != nullptr ? pc.functionName : "[unnamed]";
    found = functions_.emplace(key, recorder_.function(pc.cubinCrc, name, selects_callees_)).first;
  }
  return found->second;
}

// Appends one sample for each stall reason, with its `not_issued` twin folded in.
void SampledContext::unpack(const CUpti_PCSamplingPCData& pc, Index function,
                            std::vector<Sample>& out) const {
  const auto first = std::ssize(out);
  for (const auto [reason, count] : std::span(pc.stallReason, pc.stallReasonCount)) {
    const Stall stall = reason < stalls_.size() ? stalls_[reason] : Stall{};
    if (stall.index == kNone || count == 0) continue;
    const auto twin = std::find_if(out.begin() + first, out.end(),
                                   [&](const Sample& other) { return other.stall == stall.index; });
    Sample& sample = twin != out.end()
                         ? *twin
                         : out.emplace_back(Sample{
                               index_, function, static_cast<uint32_t>(pc.pcOffset), stall.index});
    (stall.not_issued ? sample.counts.raw_not_issued : sample.counts.raw) += count;
  }
}

// CUPTI gives a fetch's other totals with its first records, and zero with the rest.
void SampledContext::record(const CUpti_PCSamplingData& data) {
  if (const uint64_t now = recorder_.selections(); std::exchange(selections_, now) != now) {
    forget_filtered();
  }
  std::vector<Sample> samples;
  for (const CUpti_PCSamplingPCData& pc : std::span(data.pPcData, data.totalNumPcs)) {
    unpack(pc, timely_ ? function_of(pc) : kNone, samples);
  }
  const double weight = std::ldexp(1, static_cast<int>(period_ - setup_.period));
  Totals totals{.internal = data.nonUsrKernelsTotalSamples, .dropped = data.droppedSamples};
  uint64_t selected = 0;
  for (Sample& sample : samples) {
    Counts& counts = sample.counts;
    (sample.function == kNone ? totals.filtered : selected) += counts.raw;
    counts.weighted = weight * static_cast<double>(counts.raw);
    counts.weighted_not_issued = weight * static_cast<double>(counts.raw_not_issued);
  }
  std::erase_if(samples, [](const Sample& sample) { return sample.function == kNone; });
  totals.received = selected + totals.filtered + totals.internal + totals.dropped;
  totals.observed = weight * static_cast<double>(selected);
  if (totals.received == 0 && samples.empty()) return;
  recorder_.add(index_, totals, samples);
  received_ += totals.received;
  if (setup_.mode == Mode::kWindows) {
    for (const Sample& sample : samples) haul_.selected.add(sample);
    haul_.received += weight * static_cast<double>(totals.received);
  }
}

bool SampledContext::give_up(const std::string& cause) {
  recorder_.end_ongoing(index_);
  if (received_ > 0) {
    recorder_.report_ongoing({.kind = IncidentKind::kSamplingEnded,
                              .context = index_,
                              .begin_ns = RunClock::now(),
                              .detail = cause});
  } else {
    recorder_.report({.kind = IncidentKind::kCannotSample, .context = index_, .detail = cause});
  }
  return received_ > 0;
}

}  // namespace pcsample
