// Finds and runs NVIDIA's disassembler, which may not be shipped with pcsample.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pcsample {

// Where nvdisasm is looked for, in order. If $PCSAMPLE_NVDISASM is set, only there.
std::vector<std::filesystem::path> nvdisasm_candidates();

// The first candidate that can be run. Throws Error, which says how to get one.
std::filesystem::path find_nvdisasm();

// nvdisasm's listing of the sections of `image` that hold `symbols`. Throws Error.
std::string run_nvdisasm(std::string_view image, std::span<const uint32_t> symbols);

// Its listing of instructions for `sm_ARCHITECTURE`, at kRawCodeAddress. Throws Error.
std::string run_nvdisasm_raw(std::string_view code, uint32_t architecture);

}  // namespace pcsample
