#include "tests/fake/labels.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace fake {
namespace {

template <typename... Args>
void call_tool(void* tool, const char* name, Args... args) {
  void* entry = tool != nullptr ? dlsym(tool, name) : nullptr;
  if (entry != nullptr) reinterpret_cast<void (*)(Args...)>(entry)(args...);
}

// Says so where Kokkos would wait for the GPU around every kernel.
void* kokkos_tool() {
  static void* const tool = [] {
    const char* path = std::getenv("KOKKOS_TOOLS_LIBS");
    void* library = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : nullptr;
    std::array<bool, 256> settings = {library != nullptr};
    call_tool(library, "kokkosp_request_tool_settings", uint32_t{1}, settings.data());
    if (settings[0]) std::cout << "fencing\n";
    return library;
  }();
  return tool;
}

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("library");
  return handle;
}

nvtxRangeId_t started = 0;

}  // namespace

void open_label(const std::string& how, const std::string& name) {
  uint64_t id = 0;
  if (how == "nvtx") nvtxRangePushA(name.c_str());
  if (how == "wide") {
    const std::u32string wide = std::filesystem::path(name).u32string();
    nvtxRangePushW(std::wstring(wide.begin(), wide.end()).c_str());
  }
  if (how == "domain") {
    const nvtxEventAttributes_t event{
        .version = NVTX_VERSION,
        .size = sizeof event,
        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message = {.registered = nvtxDomainRegisterStringA(domain(), name.c_str())}};
    nvtxDomainRangePushEx(domain(), &event);
  }
  if (how == "process") started = nvtxRangeStartA(name.c_str());
  if (how == "kokkos")
    call_tool(kokkos_tool(), "kokkosp_begin_parallel_for", name.c_str(), uint32_t{0}, &id);
  if (how == "region") call_tool(kokkos_tool(), "kokkosp_push_profile_region", name.c_str());
}

void start_nvtx() { nvtxInitialize(nullptr); }

void close_label(const std::string& how) {
  if (how == "nvtx" || how == "wide") nvtxRangePop();
  if (how == "domain") nvtxDomainRangePop(domain());
  if (how == "process") nvtxRangeEnd(started);
  if (how == "kokkos") call_tool(kokkos_tool(), "kokkosp_end_parallel_for", uint64_t{0});
  if (how == "region") call_tool(kokkos_tool(), "kokkosp_pop_profile_region");
}

}  // namespace fake
