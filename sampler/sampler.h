// The sampler of one process: routes CUPTI's callbacks to each context's collector, runs the
// helper thread, and turns every failure into a note in the part.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "sampler/collector.h"

namespace pcsample {

// Marks the thread as running the sampler's code, whose own driver calls fire callbacks too.
class OwnCode {
 public:
  OwnCode() { active_ = true; }
  OwnCode(const OwnCode&) = delete;
  OwnCode& operator=(const OwnCode&) = delete;
  ~OwnCode() { active_ = false; }

  static bool active() { return active_; }

 private:
  static inline thread_local bool active_ = false;
};

// Never destroyed: callbacks may come from any thread until the process is gone.
class Sampler {
 public:
  Sampler(const std::filesystem::path& folder, const Settings& settings);

  // `callback` must pass what it gets to dispatch().
  void subscribe(CUpti_CallbackFunc callback, int64_t loaded_ns);
  void dispatch(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void exit();

 private:
  struct Slot {
    std::unique_ptr<Collector> collector;
    bool failed = false;
  };

  void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  void create_context(CUcontext context);
  void destroy_context(CUcontext context);
  void load_module(CUcontext context, std::string_view image);
  void unload_module(CUcontext context, std::string_view image);

  // Runs `action` on the context's collector, if that is at work. `mutex_` must be held.
  template <typename Action>
  void with(CUcontext context, const Action& action);
  template <typename Action>
  void with_each(const Action& action);

  void watch_driver_calls();
  void start_helper();
  void help();

  const Settings settings_;
  Recorder recorder_;
  Gate gate_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<bool> stopped_ = false;  // CUPTI is not to be called again
  std::atomic<bool> windowed_ = false;
  std::atomic<int64_t> unloaded_ns_ = -1;  // of a module whose samples may be on their way

  // Guards the collectors, and with them every closure of the gate. Its holder waits for other
  // threads only with a time limit, so they may ask for it from inside the gate.
  std::timed_mutex mutex_;
  std::map<CUcontext, Slot> slots_;
};

}  // namespace pcsample
