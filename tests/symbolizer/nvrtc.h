// Compiles a kernel while the test runs.
#pragma once

#include <nvrtc.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace pcsample {

// The cubin of `text`. It records the size and time of the file `name`, if there is one.
inline std::string compile_with_nvrtc(const std::string& name, const std::string& text,
                                      const std::vector<const char*>& flags = {"-arch=sm_90",
                                                                               "-lineinfo"}) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, text.c_str(), name.c_str(), 0, nullptr, nullptr);
  const bool compiled =
      nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data()) == NVRTC_SUCCESS;
  size_t size = 0;
  (compiled ? nvrtcGetCUBINSize : nvrtcGetProgramLogSize)(program, &size);
  std::string result(size, '\0');
  (compiled ? nvrtcGetCUBIN : nvrtcGetProgramLog)(program, result.data());
  nvrtcDestroyProgram(&program);
  if (!compiled) throw std::runtime_error(result);
  return result;
}

}  // namespace pcsample
