#include "sampler/sampler.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "sampler/continuous.h"
#include "sampler/plan.h"
#include "sampler/windows.h"

namespace pcsample {
namespace {

constexpr int64_t kContinuousTickNs = 100 * kMillisecond;
// Short enough to take a round's samples before the decoder's next round finds an overflow.
constexpr int64_t kWindowTickNs = 4 * kMillisecond;
// A young process writes sooner, so that one which dies early still leaves most of its samples.
constexpr int64_t kLeastFlushGapNs = 90 * kMillisecond;
constexpr int64_t kMostFlushGapNs = 900 * kMillisecond;
constexpr int64_t kFlushesPerAge = 8;

// A module event comes from inside the driver, where the lock's holder may be waiting for it.
constexpr std::chrono::milliseconds kModuleLockWait(20);
constexpr std::chrono::seconds kExitLockWait(5);

void CUPTIAPI hash_cubin(const void* cubin, size_t size, uint64_t* hash) {
  *hash = content_hash({static_cast<const char*>(cubin), size});
}

int64_t thread_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace

Sampler::Sampler(const std::filesystem::path& folder, const Settings& settings)
    : settings_(settings), recorder_(folder, settings.run) {}

template <typename Action>
void Sampler::with(CUcontext context, const Action& action) {
  const auto slot = slots_.find(context);
  if (slot == slots_.end() || slot->second.failed || stopped_) return;
  try {
    action(*slot->second.collector);
  } catch (const std::exception& error) {
    slot->second.failed = true;
    slot->second.collector->context().give_up(error.what());
  }
}

template <typename Action>
void Sampler::with_each(const Action& action) {
  for (const auto& [context, slot] : slots_) with(context, action);
}

void Sampler::subscribe(CUpti_CallbackFunc callback, int64_t loaded_ns) {
  const Charge charge(recorder_, &Ledger::startup_ns, loaded_ns);
  try {
    cupti().subscribe(&subscriber_, callback, nullptr);
    cupti().set_hash(hash_cubin);
    for (const CUpti_CallbackId id :
         {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
          CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_CONTEXT_CREATED}) {
      cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    for (const CUpti_CallbackId id : capture_calls()) {
      cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    cupti().enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
    start_helper();
  } catch (const std::exception& error) {
    stopped_ = true;
    recorder_.report({.kind = IncidentKind::kCannotSample, .detail = error.what()});
  }
  recorder_.flush(Recorder::Flush::kInterim);
}

void Sampler::watch_driver_calls() {
  cupti().enable_domain(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API);
}

void Sampler::dispatch(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_STATE) {
    // CUPTI has finalized itself. This may come from inside a call of ours, so it takes no lock.
    const auto& [result, message] = static_cast<const CUpti_StateData*>(data)->notification;
    if (stopped_.exchange(true)) return;
    recorder_.report_ongoing({.kind = IncidentKind::kSamplingEnded,
                              .begin_ns = RunClock::now(),
                              .detail = explain(result, message != nullptr ? message : "it")});
    return;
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
  // that was opened for this launch, before the launch is in it.
  std::unique_lock lock(mutex_, std::defer_lock);
  const auto tell = [&](const auto& action) {
    lock.lock();
    with(call.context, action);
  };
  if (windowed_ && !Gate::inside() && !stopped_) {
    if (const std::optional<Launch> launch = as_launch(id, call)) {
      tell([&](Collector& collector) {
        if (!gate_.capturing() || !is_captured(launch->stream)) collector.launch(*launch);
      });
    } else if (begins_capture(id)) {
      tell([](Collector& collector) { collector.begin_capture(); });
    } else if (const void* graph = as_graph_destruction(id, call)) {
      tell([graph](Collector& collector) { collector.destroy_graph(graph); });
    }
  }
  gate_.enter();
}

void Sampler::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  const auto image = [&resource] {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    return std::string_view(module.pCubin, module.cubinSize);
  };
  switch (id) {
    case CUPTI_CBID_RESOURCE_CONTEXT_CREATED:
      return create_context(resource.context);
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      return destroy_context(resource.context);
    case CUPTI_CBID_RESOURCE_MODULE_LOADED:
      return load_module(resource.context, image());
    case CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      return unload_module(resource.context, image());
    default:
      return;
  }
}

void Sampler::create_context(CUcontext context) {
  const Charge charge(recorder_, &Ledger::startup_ns);
  const std::scoped_lock lock(mutex_);
  try {
    Setup setup = describe_gpu(context);
    for (const auto& [other, slot] : slots_) {
      if (slot.collector->context().setup().device != setup.device) continue;
      throw Error(fmt::format(
          "the program has several contexts on GPU {}, and CUPTI samples only the first",
          setup.device));
    }
    plan_sampling(setup, settings_.run.period);
    std::unique_ptr<Collector> collector;
    if (setup.mode == Mode::kWindows) {
      collector = std::make_unique<Windows>(context, setup, recorder_, gate_, settings_.budget);
      if (!windowed_.exchange(true)) watch_driver_calls();
    } else {
      collector = std::make_unique<Continuous>(context, setup, recorder_, gate_);
    }
    slots_[context] = {std::move(collector)};
  } catch (const std::exception& error) {
    recorder_.report({.kind = IncidentKind::kCannotSample, .detail = error.what()});
    return;
  }
  with(context, [](Collector& collector) { collector.begin(); });
}

void Sampler::destroy_context(CUcontext context) {
  const Charge charge(recorder_, &Ledger::shutdown_ns);
  const std::scoped_lock lock(mutex_);
  with(context, [](Collector& collector) { collector.destroy(); });
  const auto node = slots_.extract(context);
  if (node.empty()) return;
  Collector& collector = *node.mapped().collector;
  collector.settle();
  recorder_.end_ongoing(collector.context().index());
}

void Sampler::load_module(CUcontext, std::string_view image) {
  const Charge charge(recorder_, &Ledger::modules_ns);
  recorder_.cubins().load(image);
}

void Sampler::unload_module(CUcontext context, std::string_view image) {
  const Charge charge(recorder_, &Ledger::modules_ns);
  recorder_.cubins().unload(image, RunClock::now());
  const std::unique_lock lock(mutex_, kModuleLockWait);
  if (!lock) return;
  with(context, [](Collector& collector) {
    if (std::getenv("PCS_CATCHUP")) collector.context().catch_up();
    collector.context().drain();
    collector.unload_module();
  });
}

void Sampler::start_helper() {
  // The thread inherits this mask, so the program's signals never land on it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const auto run = [](void* self) -> void* {
    static_cast<Sampler*>(self)->help();
    return nullptr;
  };
  const int failure = pthread_create(&thread, nullptr, run, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure != 0) throw system_error("cannot start the sampler's thread", failure);
  pthread_setname_np(thread, "pcsample");
  pthread_detach(thread);
}

void Sampler::help() try {
  const OwnCode own;
  const int64_t born_ns = RunClock::now();
  int64_t flush_at_ns = born_ns;
  int64_t charged_cpu_ns = 0;
  for (bool last = false; !last;) {
    sleep_ns(windowed_ ? kWindowTickNs : kContinuousTickNs);
    std::unique_lock lock(mutex_);
    last = stopped_;
    with_each([](Collector& collector) { collector.tick(); });
    const int64_t now_ns = RunClock::now();
    if (now_ns < flush_at_ns && !last) continue;
    flush_at_ns =
        now_ns + std::clamp((now_ns - born_ns) / kFlushesPerAge, kLeastFlushGapNs, kMostFlushGapNs);
    for (const auto& [context, slot] : slots_) slot.collector->settle();
    lock.unlock();
    const int64_t cpu_ns = thread_cpu_ns();
    recorder_.charge(&Ledger::helper_cpu_ns, cpu_ns - std::exchange(charged_cpu_ns, cpu_ns));
    recorder_.flush(Recorder::Flush::kInterim);
  }
} catch (const std::exception&) {
  // The part cannot be written, so it ends here, and the launcher marks the profile partial.
  stopped_ = true;
}

void Sampler::exit() {
  if (OwnCode::active()) return;  // a signal handler has called exit() in the middle of our code
  const OwnCode own;
  {
    const Charge charge(recorder_, &Ledger::shutdown_ns);
    gate_.hurry();
    const std::unique_lock lock(mutex_, kExitLockWait);
    if (!lock) return;
    with_each([this](Collector& collector) {
      watch_driver_calls();
      collector.exit();
    });
    stopped_ = true;
    for (const auto& [context, slot] : slots_) slot.collector->settle();
  }
  recorder_.flush(Recorder::Flush::kLast);
}

}  // namespace pcsample
