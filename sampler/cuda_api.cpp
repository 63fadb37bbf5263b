#include "sampler/cuda_api.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/error.h"

namespace pcsample {
namespace {

constexpr uint32_t kOldestCupti = 26;  // CUDA 12.8
constexpr int kOldestMajor = 12;

void* open_library(const std::string& name, int flags = 0) {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
}

void* open_driver() {
  void* library = open_library("libcuda.so.1", RTLD_NOLOAD);
  if (library == nullptr) throw Error("libcuda.so.1 is not loaded");
  return library;
}

// "" stands for the loader's own search path.
std::vector<std::string> cupti_folders() {
  std::vector<std::string> folders = {""};
  const std::initializer_list<const char*> toolkits = {
      std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), PCSAMPLE_TOOLKIT, "/usr/local/cuda"};
  for (const char* toolkit : toolkits) {
    if (toolkit == nullptr || *toolkit == '\0') continue;
    for (const char* below : {"/lib64/", "/extras/CUPTI/lib64/", "/lib/"}) {
      folders.push_back(std::string(toolkit) + below);
    }
  }
  return folders;
}

void* find_cupti() {
  int version = 0;
  driver().version(&version);
  // CUPTI should be as new as the driver, and cannot be of a newer major release.
  std::vector<std::string> names;
  for (int major = version / 1000; major >= kOldestMajor; --major) {
    names.push_back(fmt::format("libcupti.so.{}", major));
  }
  // A second copy beside the program's own would fight it for the driver.
  for (const std::string& name : names) {
    if (void* library = open_library(name, RTLD_NOLOAD)) return library;
  }
  for (const std::string& name : names) {
    for (const std::string& folder : cupti_folders()) {
      if (void* library = open_library(folder + name)) return library;
    }
  }
  throw Error(fmt::format("libcupti.so.{} was not found; set CUDA_HOME to a toolkit that has it",
                          version / 1000));
}

void* open_cupti() {
  void* library = find_cupti();
  void* get_version = find_symbol(library, "cuptiGetVersion");
  Dl_info place{};
  dladdr(get_version, &place);
  uint32_t version = 0;
  reinterpret_cast<decltype(&cuptiGetVersion)>(get_version)(&version);
  if (version < kOldestCupti) {
    throw Error(fmt::format("{} is older than CUDA 12.8; use a newer CUPTI", place.dli_fname));
  }
  // CUPTI opens this by name, and its folder need not be on the loader's path.
  open_library(std::filesystem::path(place.dli_fname).replace_filename("libnvperf_host.so"));
  return library;
}

const char* remedy(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "this user may not read the GPU's performance counters. Run as root or with "
             "CAP_SYS_ADMIN or CAP_PERFMON (a container needs one too), or have the nvidia module "
             "loaded with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another tool already uses CUPTI in this process. Run without Nsight, cuda-gdb or "
             "the framework's own profiler";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_UNKNOWN:
      return "the GPU's performance counters may be held by another process. Stop other "
             "profilers, and pause DCGM with `dcgmi profile --pause`";
    case CUPTI_ERROR_NOT_SUPPORTED:
      return "this GPU, or the way that it is shared, does not support PC sampling";
    default:
      return "CUPTI failed";
  }
}

}  // namespace

void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw Error(fmt::format("{} is missing; CUDA 12.8 or later has it", name));
  return symbol;
}

const Driver& driver() {
  static const Driver functions{open_driver()};
  return functions;
}

const Cupti& cupti() {
  static const Cupti functions{open_cupti()};
  return functions;
}

std::string explain(CUptiResult result, const char* call) {
  const char* name = "an unknown error";
  cupti().result_name.attempt(result, &name);
  return fmt::format("{} ({} gave {})", remedy(result), call, name);
}

std::string explain(CUresult result, const char* call) {
  const char* name = nullptr;
  driver().error_name.attempt(result, &name);
  return fmt::format("the driver failed ({} gave {})", call,
                     name != nullptr ? name : "an unknown error");
}

void check(CUptiResult result, const char* call) {
  if (result != CUPTI_SUCCESS) throw Error(explain(result, call));
}

void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw Error(explain(result, call));
}

}  // namespace pcsample
