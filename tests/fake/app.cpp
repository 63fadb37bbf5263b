// fake_app STEP...: a CUDA program for the simulated GPU. Each argument is one step, such as
// "launch alpha 1000 500". Times are in microseconds, except for `sleep`. $FAKE_EARLY_LABEL opens
// an NVTX range before CUDA starts.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <deque>
#include <functional>
#include <iostream>
#include <sstream>
#include <thread>

#include "base/files.h"
#include "tests/fake/counting.h"
#include "tests/fake/gpu.h"
#include "tests/fake/labels.h"

namespace fake {
namespace {

class App {
 public:
  App() {
    initialize();
    context_ = create_context();
    load();
  }

  void run(const std::string& step) {
    words_ = std::istringstream(step);
    steps_.at(next<std::string>())();
  }

 private:
  template <typename T>
  T next(T value = {}) {
    words_ >> value;
    return value;
  }

  // "KERNEL DURATION"
  Job next_job() {
    const Kernel* kernel = loaded_.at(next<std::string>());
    return {kernel, next<double>()};
  }

  static CUstream stream(size_t number) {
    static std::array<char, 16> streams;
    return reinterpret_cast<CUstream>(&streams.at(number));
  }

  static void repeat(int count, const std::function<void()>& action) {
    for (int i = 0; i < count; ++i) action();
  }

  void load() {
    image_.push_back('\0');  // which makes it another cubin
    const uint64_t hash = load_module(image_);
    uint32_t symbol = 0;
    for (const char* name : {"alpha", "beta", "delta"}) {
      loaded_[name] =
          &kernels_.emplace_back(Kernel{name, ++symbol, hash, machine().records_functions});
    }
  }

  // "KERNEL DURATION COUNT"
  void launch_all(const std::function<void()>& after_each) {
    const Job job = next_job();
    repeat(next(1), [&] {
      launch(job, nullptr);
      after_each();
    });
  }

  // "COUNT": alpha spins until beta, on another stream, has run.
  void handshake() {
    repeat(next(1), [&] {
      launch({loaded_.at("alpha"), kForever, 1}, stream(0));
      launch({loaded_.at("beta"), 2000, 1, true}, stream(1));
      synchronize();
    });
  }

  // "KERNEL DURATION COUNT", from each of four threads.
  void four_threads() {
    const Job job = next_job();
    const int count = next(1);
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < 4; ++i) {
      threads.emplace_back(repeat, count, [=] {
        launch(job, stream(i));
        clear_memory(1);
        if (i == 0) synchronize();
      });
    }
  }

  // "COUNT" launches of alpha from each of eight threads, under a label with the thread's number.
  void eight_threads() {
    const int count = next(1);
    start_nvtx();
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < 8; ++i) {
      threads.emplace_back([=, job = Job{loaded_.at("alpha"), 1, 1}] {
        open_label("nvtx", "thread" + std::to_string(i));
        repeat(count, [&] { launch(job, stream(i)); });
        close_label("nvtx");
      });
    }
  }

  // "COUNT" launches of alpha, each under a label of its own.
  void numbered_labels() {
    for (int i = 0, count = next(1); i < count; ++i) {
      open_label("nvtx", "step" + std::to_string(i));
      launch({loaded_.at("alpha"), 1}, nullptr);
      close_label("nvtx");
    }
  }

  // "STREAM KIND DURATION BYTES", with CUPTI's number for the kind.
  void copy_once() {
    CUstream own = stream(next<size_t>());
    Job job{.copy_kind = static_cast<uint8_t>(next<int>())};
    job.duration_us = next<double>();
    job.bytes = next<uint64_t>();
    copy(job, own);
  }

  // "HOLD_MS REPLAYS": a graph of 300 us of alpha and 100 of beta.
  void graph() {
    begin_capture(stream(0));
    launch({loaded_.at("alpha"), 300}, stream(0));
    std::this_thread::sleep_for(std::chrono::milliseconds(next<int>()));
    launch({loaded_.at("beta"), 100}, stream(0));
    const std::vector<Job> jobs = end_capture(stream(0));
    repeat(next(1), [&] { launch_graph(jobs); });
    destroy_graph(jobs);
  }

  static void with_gpu(const std::function<void(Gpu&)>& change) {
    const std::scoped_lock lock(Gpu::mutex);
    current_gpu().advance();
    change(current_gpu());
  }

  static void print_counters() {
    const Counters& counters = machine().counters;
    std::cout << "launches " << counters.launches << "\ncallbacks " << counters.launch_callbacks
              << "\nallocations " << launch_allocations() << "\nlocks " << launch_locks()
              << "\nsampling_calls " << counters.sampling_calls << std::endl;
  }

  std::istringstream words_;
  CUcontext context_ = nullptr;
  std::string image_ = pcsample::read_file(FAKE_CUBIN);
  std::deque<Kernel> kernels_;
  std::map<std::string, const Kernel*> loaded_;

  const std::map<std::string, std::function<void()>> steps_ = {
      {"launch", [this] { launch_all([] {}); }},
      {"skip_calls", [this] { skip_calls(next<uint32_t>()); }},
      {"launch_and_sync", [this] { launch_all(synchronize); }},
      {"launch_on",  // "SMS KERNEL DURATION COUNT"
       [this] {
         const int sms = next<int>();
         Job job = next_job();
         job.sms = sms;
         repeat(next(1), [&] { launch(job, nullptr); });
       }},
      {"launch_calling",  // "CALLEE KERNEL DURATION COUNT"
       [this] {
         const Kernel* callee = loaded_.at(next<std::string>());
         Job job = next_job();
         job.callee = callee;
         repeat(next(1), [&] { launch(job, nullptr); });
       }},
      {"launch_in",  // "STREAM KERNEL DURATION"
       [this] {
         CUstream own = stream(next<size_t>());
         launch(next_job(), own);
       }},
      {"copy", [this] { copy_once(); }},
      {"open",  // "HOW NAME"
       [this] {
         const auto how = next<std::string>();
         open_label(how, next<std::string>());
       }},
      {"close", [this] { close_label(next<std::string>()); }},
      {"eight_threads", [this] { eight_threads(); }},
      {"numbered_labels", [this] { numbered_labels(); }},
      {"large_graph",  // "KERNELS REPLAYS"
       [this] {
         const std::vector<Job> jobs(next<size_t>(), {loaded_.at("alpha"), 0.25, 1});
         repeat(next(1), [&] { launch_graph(jobs); });
       }},
      {"drop_records",
       [this] { with_gpu([this](Gpu&) { machine().dropped_records = next<size_t>(); }); }},
      {"sync", synchronize},
      {"memset", [this] { clear_memory(next<double>()); }},
      {"persist",
       [this] {
         launch({loaded_.at("alpha"), kForever, next(1)}, stream(0));
       }},
      {"handshake", [this] { handshake(); }},
      {"threads", [this] { four_threads(); }},
      {"background",
       [this] {
         std::thread(repeat, INT32_MAX, [job = next_job()] {
           launch(job, stream(0));
           synchronize();
         }).detach();
       }},
      {"graph", [this] { graph(); }},
      {"reload",
       [this] {
         unload_module(image_);
         load();
       }},
      {"load_separate",  // the same kernels, compiled with -rdc
       [this] {
         image_ = pcsample::read_file(FAKE_SEPARATE_CUBIN);
         load();
       }},
      {"reset",
       [this] {
         destroy_context(context_);
         context_ = create_context();
       }},
      {"second_context", [] { create_context(); }},
      {"second_gpu", [] { create_context(1); }},
      {"profiler", [this] { switch_profiler(next<bool>()); }},
      {"touch", [this] { pcsample::write_file(next<std::string>(), ""); }},
      {"await",
       [this] {
         for (const auto path = next<std::string>(); !std::filesystem::exists(path);) {
           std::this_thread::sleep_for(std::chrono::milliseconds(2));
         }
       }},
      {"overflow", [] { with_gpu([](Gpu& gpu) { gpu.overflowed = true; }); }},
      {"drop", [this] { with_gpu([this](Gpu& gpu) { gpu.dropped = next<double>(); }); }},
      {"fatal",
       [] {
         const CUpti_StateData state{.notification = {CUPTI_ERROR_HARDWARE, "a fault"}};
         machine().hooks.fire(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
       }},
      {"counters", print_counters},
      {"say", [this] { std::cout << next<std::string>() << std::endl; }},
      {"sleep", [this] { std::this_thread::sleep_for(std::chrono::milliseconds(next<int>())); }},
      {"chdir", [] { std::filesystem::current_path("/"); }},
      {"reuse_descriptors",
       [this] {
         const int fd = open(next<std::string>().c_str(), O_WRONLY | O_CREAT, 0600);
         for (int other = 3; other < 64; ++other) dup2(fd, other);
       }},
      {"fork", [] { fork() == 0 ? std::exit(0) : static_cast<void>(wait(nullptr)); }},
      {"daemon",
       [] {
         if (fork() == 0) _exit(static_cast<int>(sleep(3)));
       }},
      {"exit", [this] { std::exit(next<int>()); }},
      {"_exit", [this] { _exit(next<int>()); }},
      {"pause", pause},
  };
};

}  // namespace
}  // namespace fake

int main(int argc, char** argv) {
  if (const char* name = std::getenv("FAKE_EARLY_LABEL")) fake::open_label("nvtx", name);
  // Never destroyed: CUPTI's records point at its kernels' names.
  static auto* const app = new fake::App;
  for (int i = 1; i < argc; ++i) app->run(argv[i]);
}
