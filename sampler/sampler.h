// The sampler of one process: routes CUPTI's callbacks to each context's collector and to the
// tracer, and turns every failure into a note in the part.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "sampler/activity_tracer.h"
#include "sampler/callee_naming.h"
#include "sampler/collector.h"
#include "sampler/gpu_claim.h"
#include "sampler/helper.h"
#include "sampler/launch_filter.h"
#include "sampler/launch_meter.h"
#include "sampler/usage.h"

namespace pcsample {

// Never destroyed: callbacks may come from any thread until the process is gone.
class Sampler {
 public:
  Sampler(const std::filesystem::path& folder, const Settings& settings);

  // `callback` must pass what it gets to dispatch(), and `hasher` to load_module().
  void subscribe(CUpti_CallbackFunc callback, CUpti_ComputeCrcCallbackFunc hasher,
                 int64_t loaded_ns);
  void dispatch(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void load_module(uint64_t hash, std::string_view image, int64_t begin_ns);
  // The program uses labels, so launches have to be seen from now on.
  void watch_labels();
  void exit();

 private:
  struct Slot {
    GpuClaim claim;
    std::unique_ptr<Collector> collector;
    bool failed = false;
  };

  void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void follow_call(CUpti_CallbackId id, const CUpti_CallbackData& call, Launch* launch);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  void create_context(CUcontext context);
  void destroy_context(CUcontext context);
  void unload_module(CUcontext context, std::string_view image);

  // Runs `action` on the context's collector, if that is at work. `mutex_` must be held.
  template <typename Action>
  void with(CUcontext context, const Action& action);
  template <typename Action>
  void with_each(const Action& action);

  // For a thread that may hold the driver's or CUPTI's locks. If `mutex_` does not come in time,
  // sampling ends and the lock is returned unowned.
  std::unique_lock<std::timed_mutex> lock_from_inside();
  void end_sampling(const std::string& cause);

  // For where sampling is refused. The trace begins at the next call that allows it.
  void fall_back_to_tracing();
  void start_fallback();

  void watch(std::span<const CUpti_CallbackId> calls);
  void watch_driver_calls();
  void read_meter(int64_t fetch_ns);
  Helper::Outcome tick(bool writing);
  void settle();

  const Settings settings_;
  Recorder recorder_;
  LabelTable labels_{settings_};
  ActivityTracer tracer_{recorder_, labels_};
  CalleeNaming naming_;
  Gate gate_;
  Helper helper_;
  LaunchMeter meter_{recorder_};
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<bool> stopped_ = false;  // CUPTI is not to be called again
  std::atomic<bool> labelled_ = false;
  std::atomic<bool> fallback_due_ = false;

  // Guards what follows it, and every closure of the gate.
  std::timed_mutex mutex_;
  std::map<CUcontext, Slot> slots_;
  LaunchFilter filter_{settings_.scope};
  HelperCpu helper_cpu_;
  bool watching_ = false;  // every driver call passes the gate
  bool had_context_ = false;
  bool fell_back_ = false;
};

}  // namespace pcsample
