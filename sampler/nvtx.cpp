// The entry that each copy of NVTX in the program calls, having loaded the library through
// NVTX_INJECTION64_PATH. Only ranges are taken; NVTX leaves its other calls doing nothing.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <filesystem>
#include <string>

#include "sampler/open_labels.h"
#include "sampler/shield.h"

namespace pcsample {
namespace {

// Never fails, since each push has to be there for its pop.
std::string text_of(const char* text) {
  return text != nullptr && *text != '\0' ? text : "[unnamed]";
}

std::string text_of(const wchar_t* text) try {
  const std::wstring_view wide = text != nullptr ? text : L"";
  return text_of(std::filesystem::path(std::u32string(wide.begin(), wide.end())).c_str());
} catch (const std::filesystem::filesystem_error&) {
  return "[not Unicode]";
}

std::string text_of(const nvtxEventAttributes_t* event) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(reinterpret_cast<const char*>(event->message.registered));
    default:
      return text_of("");
  }
}

// A handle is the address of a kept text.
template <typename Handle, typename Text>
Handle handle_of(Text text) {
  const char* kept = nullptr;
  shielded([&] { kept = open_labels::keep(text_of(text)); });
  return reinterpret_cast<Handle>(const_cast<char*>(kept));
}

template <typename Text>
nvtxStringHandle_t register_in(nvtxDomainHandle_t, Text text) {
  return handle_of<nvtxStringHandle_t>(text);
}

// Push and pop answer as they do with no tool.
template <typename Text>
int push_in(nvtxDomainHandle_t domain, Text text) {
  shielded([&] { open_labels::push(domain, text_of(text)); });
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <typename Text>
int push(Text text) {
  return push_in(nullptr, text);
}

int pop_in(nvtxDomainHandle_t domain) {
  open_labels::pop(domain);
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop() { return pop_in(nullptr); }

template <typename Text>
nvtxRangeId_t start(Text text) {
  nvtxRangeId_t id = 0;
  shielded([&] { id = open_labels::start(text_of(text)); });
  return id;
}

nvtxRangeId_t start_in(nvtxDomainHandle_t, const nvtxEventAttributes_t* event) {
  return start(event);
}

void end(nvtxRangeId_t id) {
  shielded([id] { open_labels::end(id); });
}

void end_in(nvtxDomainHandle_t, nvtxRangeId_t id) { end(id); }

// One of NVTX's tables of calls. An older copy may have a shorter one, or none.
class Calls {
 public:
  Calls(const NvtxExportTableCallbacks& tables, NvtxCallbackModule module) {
    if (tables.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <typename Function>
  void take(unsigned id, Function* function) const {
    if (id < size_ && slots_[id] != nullptr) {
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

void take_ranges(const NvtxExportTableCallbacks& tables) {
  using Event = const nvtxEventAttributes_t*;
  const Calls core(tables, NVTX_CB_MODULE_CORE);
  core.take(NVTX_CBID_CORE_RangePushA, push<const char*>);
  core.take(NVTX_CBID_CORE_RangePushW, push<const wchar_t*>);
  core.take(NVTX_CBID_CORE_RangePushEx, push<Event>);
  core.take(NVTX_CBID_CORE_RangePop, pop);
  core.take(NVTX_CBID_CORE_RangeStartA, start<const char*>);
  core.take(NVTX_CBID_CORE_RangeStartW, start<const wchar_t*>);
  core.take(NVTX_CBID_CORE_RangeStartEx, start<Event>);
  core.take(NVTX_CBID_CORE_RangeEnd, end);
  const Calls domains(tables, NVTX_CB_MODULE_CORE2);
  domains.take(NVTX_CBID_CORE2_DomainCreateA, handle_of<nvtxDomainHandle_t, const char*>);
  domains.take(NVTX_CBID_CORE2_DomainCreateW, handle_of<nvtxDomainHandle_t, const wchar_t*>);
  domains.take(NVTX_CBID_CORE2_DomainRegisterStringA, register_in<const char*>);
  domains.take(NVTX_CBID_CORE2_DomainRegisterStringW, register_in<const wchar_t*>);
  domains.take(NVTX_CBID_CORE2_DomainRangePushEx, push_in<Event>);
  domains.take(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains.take(NVTX_CBID_CORE2_DomainRangeStartEx, start_in);
  domains.take(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
}

}  // namespace
}  // namespace pcsample

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t find_table) {
  const auto* tables =
      static_cast<const NvtxExportTableCallbacks*>(find_table(NVTX_ETID_CALLBACKS));
  if (tables == nullptr) return 0;
  pcsample::take_ranges(*tables);
  return 1;
}
