// fuzz_seeds DIR CUBIN...: makes the fuzzer's first inputs out of sound cubins, in DIR/TARGET.
#include <fmt/format.h>

#include <cstdio>
#include <span>

#include "base/files.h"
#include "base/hash.h"
#include "symbolizer/cubin.h"
#include "symbolizer/names.h"
#include "symbolizer/nvdisasm.h"
#include "tests/fuzz/inputs.h"

namespace pcsample {
namespace {

void write_seeds(const std::filesystem::path& folder, std::span<char*> cubins) {
  const auto seed = [&](const char* target, std::string_view input) {
    std::filesystem::create_directories(folder / target);
    write_file(folder / target / fmt::format("{:016x}", content_hash(input)), input);
  };
  for (const char* path : cubins) {
    const std::string image = read_file(path);
    const Cubin cubin = read_cubin(image);
    seed("cubin", image);
    const CodeSection& first = cubin.code.at(0);
    seed("listing", run_nvdisasm(image, std::vector{first.symbol}));
    seed("listing", run_nvdisasm_raw(image.substr(first.file_offset,
                                                  first.instruction_count * kInstructionBytes),
                                     cubin.architecture));

    std::string parts;
    for (const auto& [name, bytes] : cubin.debug) parts.append(bytes).append(kPartSeparator);
    seed("line_extensions", parts);
    seed("stacks", parts);

    for (const CodeSection& section : cubin.code) {
      const std::string& name = section.name;
      const std::string full = name_forms(name).full;
      seed("names", fmt::format("{}{}{}", name, kPartSeparator, cubin.code[0].name));
      seed("allowlist", fmt::format("{}{}{}", full, kPartSeparator, name));
      seed("allowlist", fmt::format("regex:^[a-z]+\\w{{2,9}}(<|$){}{}", kPartSeparator, name));
      seed("kernel_lists", fmt::format("{},regex:a{{1,2}}[,]\r\n?*<*>", full));
    }
  }
}

}  // namespace
}  // namespace pcsample

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: fuzz_seeds DIR CUBIN...");
  pcsample::write_seeds(argv[1], {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fuzz_seeds: %s\n", error.what());
  return 1;
}
