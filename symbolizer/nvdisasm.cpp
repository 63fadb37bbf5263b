#include "symbolizer/nvdisasm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <unordered_set>

#include "base/error.h"
#include "base/files.h"
#include "symbolizer/bytes.h"
#include "symbolizer/elf.h"
#include "symbolizer/listing.h"
#include "symbolizer/subprocess.h"
#include "symbolizer/text.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOverride = "PCSAMPLE_NVDISASM";
constexpr const char* kStandardInput = "/proc/self/fd/0";

// Linux refuses an argument over 128 KiB.
constexpr size_t kMaxListedSymbols = 10000;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool runnable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// Relative folders are left out: a profile is often opened in a folder of someone else's files.
std::vector<fs::path> path_folders() {
  std::vector<fs::path> folders;
  const std::string list = environment("PATH");
  for (const std::string_view folder : split(list, ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

// Python's packages are in PREFIX/lib/pythonX.Y when it is PREFIX/bin/python3.
void add_triton_copies(const fs::path& bin, std::vector<fs::path>& candidates) {
  std::error_code ignored;
  for (const fs::path& library : fs::directory_iterator(bin / "../lib", ignored)) {
    if (!library.filename().string().starts_with("python")) continue;
    for (const char* packages : {"site-packages", "dist-packages"}) {
      candidates.push_back(library / packages / "triton/backends/nvidia/bin/nvdisasm");
    }
  }
}

// About ten times what nvdisasm needs, in both time and text.
ToolLimits limits_for(std::string_view image) {
  const double chosen_s = std::atof(environment("PCSAMPLE_NVDISASM_TIMEOUT").c_str());
  const double default_s = 15 + 6e-6 * static_cast<double>(image.size());
  return {std::chrono::duration<double>(chosen_s > 0 ? chosen_s : default_s),
          (size_t{64} << 20) + 64 * image.size()};
}

// Where the section table has the sizes of the attributes of all functions but `symbols`.
std::vector<uint64_t> other_attribute_sizes(std::string_view image,
                                            std::span<const uint32_t> symbols) {
  const ElfFile elf{std::string(image)};
  std::unordered_set<uint32_t> wanted;
  for (const uint32_t symbol : symbols) {
    if (symbol < elf.symbols().size()) wanted.insert(elf.symbols()[symbol].section);
  }
  std::vector<uint64_t> offsets;
  for (size_t i = 0; i < elf.sections().size(); ++i) {
    const ElfSection& section = elf.sections()[i];
    if (!section.name.starts_with(".nv.info.") || wanted.contains(section.header.sh_info)) continue;
    offsets.push_back(elf.header().e_shoff + i * sizeof(Elf64_Shdr) +
                      offsetof(Elf64_Shdr, sh_size));
  }
  return offsets;
}

// Even with -fun, nvdisasm spends up to half of its time and memory on those, so they are emptied.
std::string trimmed_to(std::string_view image, std::span<const uint32_t> symbols) {
  const std::vector<uint64_t> sizes = other_attribute_sizes(image, symbols);
  std::string trimmed(image);
  for (const uint64_t offset : sizes) put_fixed(trimmed, offset, sizeof(Elf64_Xword), 0);
  return trimmed;
}

}  // namespace

std::vector<fs::path> nvdisasm_candidates() {
  if (const std::string chosen = environment(kOverride); !chosen.empty()) return {chosen};
  std::vector<fs::path> candidates;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const fs::path toolkit = environment(variable);
    if (!toolkit.empty()) candidates.push_back(toolkit / "bin/nvdisasm");
  }
  candidates.emplace_back(PCSAMPLE_TOOLKIT_BIN_DIR "/nvdisasm");
  candidates.emplace_back("/usr/local/cuda/bin/nvdisasm");
  const std::vector<fs::path> folders = path_folders();
  for (const fs::path& folder : folders) candidates.push_back(folder / "nvdisasm");
  std::error_code unknown;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
  if (!unknown) candidates.push_back(prefix / PCSAMPLE_PRIVATE_DIR / "nvdisasm");
  for (const fs::path& folder : folders) {
    if (runnable(folder / "python3")) add_triton_copies(folder, candidates);
  }
  return candidates;
}

fs::path find_nvdisasm() {
  for (const fs::path& candidate : nvdisasm_candidates()) {
    // With a folder in it, so that the file that was checked is run, and not one on PATH.
    if (runnable(candidate)) return "." / candidate;
  }
  if (const std::string chosen = environment(kOverride); !chosen.empty()) {
    throw Error(
        fmt::format("nvdisasm was not found at {}; correct or unset {}", chosen, kOverride));
  }
  throw Error(fmt::format(
      "nvdisasm was not found; it comes with the CUDA toolkit. Put it on PATH or set {}",
      kOverride));
}

std::string run_nvdisasm(std::string_view image, std::span<const uint32_t> symbols) {
  std::vector<std::string> command = {find_nvdisasm(), "-c"};
  if (symbols.size() <= kMaxListedSymbols) {
    command.insert(command.end(), {"-fun", fmt::format("{}", fmt::join(symbols, ","))});
  }
  command.emplace_back(kStandardInput);
  return run_tool(command, limits_for(image), trimmed_to(image, symbols));
}

std::string run_nvdisasm_raw(std::string_view code, uint32_t architecture) {
  return run_tool({find_nvdisasm(), "--binary", fmt::format("SM{}", architecture), "--base-address",
                   fmt::format("{:#x}", kRawCodeAddress), kStandardInput},
                  limits_for(code), code);
}

}  // namespace pcsample
