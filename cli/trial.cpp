// pcsample_trial FILE: runs a kernel on each GPU for `pcsample doctor` to sample. It writes what it
// finds to FILE, a line each: the state's character, the topic, a tab and the text.

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <optional>

#include "base/error.h"
#include "cli/finding.h"
#include "sampler/cuda_api.h"

namespace pcsample {
namespace {

using State = Finding::State;

constexpr unsigned kPatienceS = 120;
constexpr uint32_t kOldestArchitecture = 75;

// Spins for about 25 ms. As PTX it runs on GPUs that are newer than pcsample.
constexpr const char* kKernel = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry trial() {
  .reg .u64 start, now;
  .reg .pred early;
  mov.u64 start, %clock64;
spin:
  mov.u64 now, %clock64;
  sub.u64 now, now, start;
  setp.lt.u64 early, now, 50000000;
  @early bra spin;
  ret;
})";

struct Runner {
  void* library;
  Entry<decltype(cuInit)> initialize{library, "cuInit"};
  Entry<decltype(cuDeviceGetCount)> count_devices{library, "cuDeviceGetCount"};
  Entry<decltype(cuDevicePrimaryCtxRetain)> retain{library, "cuDevicePrimaryCtxRetain"};
  Entry<decltype(cuDevicePrimaryCtxRelease)> release{library, "cuDevicePrimaryCtxRelease_v2"};
  Entry<decltype(cuModuleLoadData)> load{library, "cuModuleLoadData"};
  Entry<decltype(cuModuleGetFunction)> find{library, "cuModuleGetFunction"};
  Entry<decltype(cuLaunchKernel)> launch{library, "cuLaunchKernel"};
  Entry<CUresult()> synchronize{library, "cuCtxSynchronize"};

  void run_on(CUdevice device) const {
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    retain(&context, device);
    driver().push_context(context);
    load(&module, kKernel);
    find(&function, module, "trial");
    launch(function, 8, 1, 1, 128, 1, 1, 0, nullptr, nullptr, nullptr);
    synchronize();
    driver().pop_context(nullptr);
    release(device);
  }
};

class Trial {
 public:
  explicit Trial(const char* path) : out_(path) {}

  void run() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) {
      return tell(State::kFault, "Driver",
                  "libcuda.so.1 was not found. Install NVIDIA's driver, or give the container the "
                  "GPU, as with `docker run --gpus all` or `apptainer run --nv`.");
    }
    std::optional<Runner> runner;
    int devices = 0;
    if (!attempt("Driver", [&] {
          runner.emplace(Runner{library}).initialize(0);
          runner->count_devices(&devices);
          int version = 0;
          driver().version(&version);
          tell(State::kSound, "Driver",
               fmt::format("for CUDA {}.{}", version / 1000, version % 1000 / 10));
        })) {
      return;
    }
    attempt("CUPTI", [&] {
      const auto [path, version] = describe_cupti(cupti().library);
      tell(State::kSound, "CUPTI", fmt::format("{}, API version {}", path, version));
    });
    for (CUdevice device = 0; device < devices; ++device) {
      attempt(fmt::format("GPU {}", device), [&] {
        if (examine(device)) runner->run_on(device);
      });
    }
  }

 private:
  void tell(State state, std::string_view topic, std::string_view text) {
    out_ << static_cast<char>(state) << topic << '\t' << text << std::endl;
  }

  template <typename Step>
  bool attempt(const std::string& topic, const Step& step) try {
    step();
    return true;
  } catch (const Error& error) {
    tell(State::kFault, topic, error.what() + std::string("."));
    return false;
  }

  // Says whether it is worth a trial.
  bool examine(CUdevice device) {
    const std::string topic = fmt::format("GPU {}", device);
    const std::string name = device_name(device);
    const uint32_t architecture = architecture_of(device);
    const bool recent = architecture >= kOldestArchitecture;
    tell(recent ? State::kSound : State::kFault, topic,
         fmt::format("{} (sm_{}){}", name, architecture, recent ? "" : " is older than sm_75."));
    if (name.find(" MIG ") != std::string::npos) {
      tell(State::kDoubt, topic,
           "It is a MIG instance. One that shares its GPU instance with another may not be "
           "sampled.");
    }
    if (attribute_of(device, CU_DEVICE_ATTRIBUTE_MPS_ENABLED) != 0) {
      tell(State::kDoubt, topic,
           "It is shared through MPS. If it cannot be sampled, run the job without MPS.");
    }
    return recent;
  }

  std::ofstream out_;
};

}  // namespace
}  // namespace pcsample

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  alarm(pcsample::kPatienceS);
  pcsample::Trial(argv[1]).run();
} catch (const std::exception&) {
  return 1;  // which the doctor reports
}
