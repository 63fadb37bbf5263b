// A simulated H100 with its sampling hardware, in real time and with its measured bad habits.
// Where the real one would deadlock, this one aborts and says why.
#pragma once

#include <cupti.h>
#include <cupti_pcsampling.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace fake {

inline constexpr int kDevices = 2;
inline constexpr int kSms = 132;
inline constexpr int kClockKhz = 1'980'000;
inline constexpr double kForever = 1e18;

struct Kernel {
  std::string name;  // empty for the driver's own, which have no PCs
  uint32_t symbol = 0;
  uint64_t cubin_hash = 0;
  bool known_as_callee = false;
};

struct Job {
  const Kernel* kernel = nullptr;
  double duration_us = 0;  // kForever spins until a later job releases it
  int sms = kSms;
  bool releases = false;
  uint8_t copy_kind = 0;  // for a copy, whose kernel is the driver's own
  uint64_t bytes = 0;
  const Kernel* callee = nullptr;  // separately compiled, where the kernel spends its time
};

// A job as CUPTI's activity records know it.
struct Traced {
  Job job;
  int device = 0;
  CUstream stream = nullptr;
  uint32_t correlation = 0;
  bool in_graph = false;
  double begin_us = 0;
  double end_us = 0;
};

// Lock `mutex`, which all GPUs share, for everything.
class Gpu {
 public:
  using Counts = std::map<const Kernel*, double>;

  // Returns when it will begin.
  double submit(const Job& job, CUstream stream);
  // When the work queued so far will be done.
  double busy_until() const;
  static double now_us();

  // Makes the samples of the time that has passed.
  void advance();
  // Takes what has been decoded. Only `flush` gets the last few hundred out of the hardware.
  Counts take(bool flush);

  static inline std::mutex mutex;
  bool sampling = false;
  uint32_t period = 0;
  bool overflowed = false;
  double dropped = 0;
  double backlog = 0;  // samples that the decoder has yet to read

 private:
  struct Running {
    Job job;
    double begin_us = 0;
    double end_us = 0;
  };

  std::list<Running> running_;
  std::map<CUstream, double> free_us_;
  double advanced_us_ = 0;
  Counts made_;
};

// What CUPTI has asked the driver to tell it.
struct Hooks {
  std::atomic<CUpti_CallbackFunc> callback = nullptr;
  std::atomic<CUpti_ComputeCrcCallbackFunc> hash = nullptr;
  std::array<std::array<std::atomic<bool>, CUPTI_DRIVER_TRACE_CBID_SIZE>, CUPTI_CB_DOMAIN_SIZE>
      enabled{};

  // Returns whether the callback was enabled.
  bool fire(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) const;
};

struct Counters {
  std::atomic<uint64_t> launches = 0;
  std::atomic<uint64_t> launch_callbacks = 0;
  std::atomic<uint64_t> sampling_calls = 0;  // Start, Stop and GetData
};

struct Machine {
  std::array<Gpu, kDevices> gpus;
  Hooks hooks;
  Counters counters;
  std::atomic<int> threads_in_driver = 0;
  std::atomic<int> edges = 0;  // Starts, Stops and Disables under way
  std::atomic<bool> records_functions = false;
  std::atomic<bool> tracing = false;
  // The GPUs' mutex guards these.
  std::deque<Traced> traced;  // not yet delivered
  size_t dropped_records = 0;
};

// Never destroyed, since threads use it during exit.
Machine& machine();

int device_of(CUcontext context);
Gpu& gpu_of(CUcontext context);
Gpu& current_gpu();

// Whether the calling thread is in the driver, and whether it is in a launch's callback.
bool in_driver();
bool in_launch_callback();
bool in_resource_callback();

[[noreturn]] void deadlock(const char* why);

// The driver's interface for the program. All of it fires the callbacks that the real one would.
void initialize();
CUcontext create_context(int device = 0);  // which becomes current
// Uses up correlation ids, as a long run does.
void skip_calls(uint32_t count);
void switch_profiler(bool on);
void destroy_context(CUcontext context);
// Returns the hash that CUPTI will give the module's samples.
uint64_t load_module(const std::string& image);
void unload_module(const std::string& image);
void launch(const Job& job, CUstream stream);
void clear_memory(double duration_us);
void copy(const Job& job, CUstream stream);
void synchronize();
void begin_capture(CUstream stream);
// Exits if the capture was invalidated.
std::vector<Job> end_capture(CUstream stream);
void launch_graph(const std::vector<Job>& graph);
void destroy_graph(const std::vector<Job>& graph);

}  // namespace fake
