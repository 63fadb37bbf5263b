#include "sampler/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "sampler/continuous.h"
#include "sampler/own_code.h"
#include "sampler/plan.h"
#include "sampler/windows.h"

namespace pcsample {
namespace {

// Longer than any Start, Stop or Enable.
constexpr std::chrono::seconds kLockWait(5);

// A stopwatch shows this much more than the sampler can time; docs/overhead.md has the method.
constexpr int64_t kDriverNs = 50 * kMillisecond;
constexpr int64_t kDriverNsPerCubinByte = 1;

}  // namespace

Sampler::Sampler(const std::filesystem::path& folder, const Settings& settings)
    : settings_(settings), recorder_(folder, settings), helper_(recorder_) {}

template <typename Action>
void Sampler::with(CUcontext context, const Action& action) {
  const auto slot = slots_.find(context);
  if (slot == slots_.end() || slot->second.failed || stopped_ || recorder_.closed()) return;
  try {
    action(*slot->second.collector);
  } catch (const std::exception& error) {
    slot->second.failed = true;
    if (!slot->second.collector->context().give_up(error.what())) fall_back_to_tracing();
  }
}

template <typename Action>
void Sampler::with_each(const Action& action) {
  for (const auto& [context, slot] : slots_) with(context, action);
}

void Sampler::subscribe(CUpti_CallbackFunc callback, CUpti_ComputeCrcCallbackFunc hasher,
                        int64_t loaded_ns) {
  const Charge charge(recorder_, &Ledger::startup_ns, loaded_ns);
  const int64_t resident_before = resident_bytes();
  try {
    cupti().subscribe(&subscriber_, callback, nullptr);
    cupti().set_hash(hasher);
    for (const CUpti_CallbackId id :
         {CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
          CUPTI_CBID_RESOURCE_CONTEXT_CREATED}) {
      cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    watch(capture_calls());
    watch({&LaunchMeter::kProbe, 1});
    if (settings_.scope.awaits_start) watch(profiler_switches());
    cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
    if (settings_.trace) tracer_.start();
    helper_.start([this](bool writing) { return tick(writing); });
  } catch (const std::exception& error) {
    stopped_ = true;
    recorder_.report({.kind = IncidentKind::kCannotSample, .detail = error.what()});
  }
  recorder_.charge(&Ledger::host_bytes, resident_bytes() - resident_before);
  recorder_.flush(Recorder::Flush::kInterim);
}

void Sampler::end_sampling(const std::string& cause) {
  if (stopped_.exchange(true)) return;
  recorder_.report_ongoing(
      {.kind = IncidentKind::kSamplingEnded, .begin_ns = RunClock::now(), .detail = cause});
}

std::unique_lock<std::timed_mutex> Sampler::lock_from_inside() {
  gate_.count_hurried(1);
  std::unique_lock lock(mutex_, kLockWait);
  gate_.count_hurried(-1);
  if (!lock) end_sampling("a call to CUPTI did not return");
  return lock;
}

void Sampler::watch(std::span<const CUpti_CallbackId> calls) {
  for (const CUpti_CallbackId id : calls) {
    cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
}

void Sampler::watch_labels() {
  const auto lock = lock_from_inside();
  if (!lock || stopped_ || labelled_.exchange(true)) return;
  try {
    watch(launch_calls());
  } catch (const std::exception& error) {
    end_sampling(error.what());
  }
}

void Sampler::fall_back_to_tracing() {
  if (settings_.trace || std::exchange(fell_back_, true)) return;
  fallback_due_ = true;
  try {
    watch(launch_calls());
  } catch (const std::exception&) {
    // The helper starts it, a little later.
  }
}

// CUPTI allocates as it starts, which could invalidate a capture.
void Sampler::start_fallback() {
  if (gate_.capturing() || stopped_ || !fallback_due_) return;
  const Charge charge(recorder_, &Ledger::startup_ns);
  tracer_.start();
  fallback_due_ = false;
  if (!tracer_.running()) return;
  recorder_.report({.kind = IncidentKind::kTracedInstead, .begin_ns = RunClock::now()});
}

void Sampler::watch_driver_calls() {
  if (std::exchange(watching_, true)) return;
  // One by one, because none may be switched off again, and as far as this CUPTI has names.
  constexpr CUpti_CallbackDomain kDomain = CUPTI_CB_DOMAIN_DRIVER_API;
  const char* name = nullptr;
  for (CUpti_CallbackId id = 1; cupti().callback_name.attempt(kDomain, id, &name) == CUPTI_SUCCESS;
       ++id) {
    if (!is_mere_query(id)) cupti().enable_callback(1, subscriber_, kDomain, id);
  }
}

void Sampler::dispatch(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_STATE) {
    // CUPTI has finalized itself. This may come from inside a call of ours, so it takes no lock.
    const auto& [result, message] = static_cast<const CUpti_StateData*>(data)->notification;
    return end_sampling(explain(result, message != nullptr ? message : "it"));
  }
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id == LaunchMeter::kProbe) {
    LaunchMeter::answer_probe(*static_cast<const CUpti_CallbackData*>(data));
  }
  if (OwnCode::active()) return;
  const OwnCode own;
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    on_driver_call(id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && !stopped_) {
    on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  }
}

void Sampler::on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (call.callbackSite == CUPTI_API_EXIT) {
    if (const int change = capture_change(id, call)) gate_.count_capture(change);
    gate_.leave();
    return;
  }
  // The thread enters the gate before it lets the lock go. Otherwise another could close a window
  // that was opened for this call, before the call is in it.
  std::unique_lock lock(mutex_, std::defer_lock);
  const bool followed = !Gate::inside() && !stopped_;
  std::optional<Launch> launch = as_launch(id, call);
  if (followed) follow_call(id, call, launch ? &*launch : nullptr);
  if (followed && helper_.serves_windows()) {
    if (launch) {
      meter_.count_launch();
      lock.lock();
      with(call.context, [&](Collector& collector) {
        if (!gate_.capturing() || !is_captured(launch->stream)) collector.launch(*launch);
      });
    } else if (begins_capture(id)) {
      lock.lock();
      with_each([](Collector& collector) { collector.begin_capture(); });
    } else if (const void* graph = as_graph_destruction(id, call)) {
      lock.lock();
      with_each([graph](Collector& collector) { collector.destroy_graph(graph); });
    } else if (unloads_code(id)) {
      lock.lock();
      with_each([](Collector& collector) { collector.begin_unload(); });
    } else if (const std::optional<bool> started = as_profiler_switch(id)) {
      lock.lock();
      filter_.set_started(*started);
    }
  }
  gate_.enter();
}

// What is done for a call whichever way samples are collected.
void Sampler::follow_call(CUpti_CallbackId id, const CUpti_CallbackData& call, Launch* launch) {
  meter_.count_watched_call();
  if (const std::optional<bool> started = as_profiler_switch(id)) {
    tracer_.calls().note_profiler(call.correlationId, *started);
  }
  if (launch == nullptr) return;
  if (fallback_due_) {
    const std::scoped_lock lock(mutex_);
    start_fallback();
  }
  if (!labelled_) return;
  const Standing standing = labels_.standing();
  if (tracer_.running()) tracer_.calls().note_label(call.correlationId, standing.label);
  launch->in_scope = standing.in_scope;
  if (launch->name != nullptr) {
    launch->selected = recorder_.selects_launch(launch->name, standing.verdict);
  }
}

void Sampler::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  switch (id) {
    case CUPTI_CBID_RESOURCE_CONTEXT_CREATED:
      return create_context(resource.context);
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      return destroy_context(resource.context);
    case CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING: {
      const auto& module =
          *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
      return unload_module(resource.context, {module.pCubin, module.cubinSize});
    }
    default:
      return;
  }
}

void Sampler::create_context(CUcontext context) {
  const Charge charge(recorder_, &Ledger::startup_ns);
  const auto lock = lock_from_inside();
  if (!lock) return;
  had_context_ = true;
  const HelperName name;
  const int64_t resident_before = resident_bytes();
  const int64_t free_before = free_gpu_bytes(context);
  try {
    Setup setup = describe_gpu(context);
    if (!settings_.scope.has_device(setup.device)) return;
    for (const auto& [other, slot] : slots_) {
      if (slot.collector->context().setup().device != setup.device) continue;
      throw Error(fmt::format(
          "the program has several contexts on GPU {}, and CUPTI samples only the first",
          setup.device));
    }
    GpuClaim claim(device_uuid(setup.device));
    if (claim.rival() != 0) {
      return recorder_.report({.kind = IncidentKind::kSharedGpu,
                               .count = static_cast<uint64_t>(claim.rival()),
                               .detail = std::to_string(setup.device)});
    }
    plan_sampling(setup, {settings_.run.period, filter_.needs_windows(), in_python()});
    std::unique_ptr<Collector> collector;
    if (setup.mode == Mode::kWindows) {
      collector =
          std::make_unique<Windows>(context, setup, recorder_, gate_, filter_, settings_.budget);
      watch_driver_calls();
      helper_.serve_windows();
    } else {
      collector = std::make_unique<Continuous>(context, setup, recorder_, gate_);
    }
    if (collector->context().index() == 0) recorder_.charge(&Ledger::driver_ns, kDriverNs);
    slots_.insert_or_assign(context, Slot{std::move(claim), std::move(collector)});
  } catch (const std::exception& error) {
    recorder_.report({.kind = IncidentKind::kCannotSample, .detail = error.what()});
    if (slots_.empty()) fall_back_to_tracing();
    return;
  }
  with(context, [](Collector& collector) { collector.begin(); });
  recorder_.charge(&Ledger::host_bytes, std::max<int64_t>(0, resident_bytes() - resident_before));
  recorder_.charge(&Ledger::gpu_bytes, std::max<int64_t>(0, free_before - free_gpu_bytes(context)));
}

void Sampler::destroy_context(CUcontext context) {
  const Charge charge(recorder_, &Ledger::shutdown_ns);
  const auto lock = lock_from_inside();
  if (!lock) return;
  recorder_.charge(&Ledger::helper_cpu_ns, helper_cpu_.take_ns());  // before the decoder is gone
  with(context, [](Collector& collector) { collector.destroy(); });
  const auto node = slots_.extract(context);
  if (node.empty()) return;
  if (slots_.empty()) naming_.set_unloaded(false);
  Collector& collector = *node.mapped().collector;
  collector.settle();
  recorder_.end_ongoing(collector.context().index());
}

void Sampler::load_module(uint64_t hash, std::string_view image, int64_t begin_ns) {
  const OwnCode own;
  const Charge charge(recorder_, &Ledger::modules_ns, begin_ns);
  recorder_.charge(&Ledger::driver_ns, kDriverNsPerCubinByte * std::ssize(image));
  recorder_.cubins().load(hash, image);
  try {
    if (!stopped_) naming_.load(image);
  } catch (const Error& error) {
    end_sampling(error.what());
  }
}

// Only a sampled context's loads are sure to have been counted.
void Sampler::unload_module(CUcontext context, std::string_view image) {
  const Charge charge(recorder_, &Ledger::modules_ns);
  const uint64_t hash = content_hash(image);
  const auto lock = lock_from_inside();
  if (!lock) return;
  with(context, [&](Collector& collector) {
    recorder_.cubins().unload(hash, RunClock::now());
    collector.unload_module();
    naming_.set_unloaded(true);
  });
}

void Sampler::settle() {
  for (const auto& [context, slot] : slots_) slot.collector->settle();
  meter_.discount(tracer_.take_transfers());
  recorder_.charge(&Ledger::helper_cpu_ns, helper_cpu_.take_ns());
}

// Until there is a context the driver may still be starting, and is not to be called.
void Sampler::read_meter(int64_t fetch_ns) {
  if (!had_context_ || stopped_) return;
  meter_.read(
      {.counted = helper_.serves_windows(), .traced = tracer_.running(), .fetch_ns = fetch_ns});
}

Helper::Outcome Sampler::tick(bool writing) {
  const std::scoped_lock lock(mutex_);
  const int64_t begin_ns = RunClock::now();
  with_each([writing](Collector& collector) { collector.tick(writing); });
  // Windows are charged for their own time.
  const int64_t fetch_ns = writing && !helper_.serves_windows() ? RunClock::now() - begin_ns : 0;
  if (writing || meter_.due()) read_meter(fetch_ns);
  start_fallback();
  if (writing) {
    if (!stopped_ && !gate_.capturing()) tracer_.collect(Recorder::Flush::kInterim);
    settle();
  }
  return {.going = !stopped_, .fetch_ns = fetch_ns};
}

void Sampler::exit() {
  if (OwnCode::active()) return;  // a signal handler has called exit() in the middle of our code
  const OwnCode own;
  const int64_t begin_ns = RunClock::now();
  if (const auto lock = lock_from_inside()) {
    read_meter(0);
    with_each([this](Collector& collector) {
      watch_driver_calls();
      collector.exit();
    });
    if (!stopped_.exchange(true)) tracer_.collect(Recorder::Flush::kLast);
    settle();
  }
  recorder_.charge(&Ledger::shutdown_ns, RunClock::now() - begin_ns);
  recorder_.flush(Recorder::Flush::kLast);
}

}  // namespace pcsample
