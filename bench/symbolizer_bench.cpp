// Times each stage of the symbolizer on one cubin: symbolizer_bench [FLAGS] CUBIN
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "symbolizer/allowlist.h"
#include "symbolizer/cubin.h"
#include "symbolizer/listing.h"
#include "symbolizer/names.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/stacks.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {
namespace {

struct Input {
  explicit Input(const std::filesystem::path& path) : image(read_file(path)) {
    for (const CodeSection& section : read_cubin(image).code) {
      functions.push_back(section.name);
      symbols.push_back(section.symbol);
    }
    listing = run_nvdisasm(image, symbols);
  }

  std::string image;
  std::vector<std::string> functions;
  std::vector<uint32_t> symbols;
  std::string listing;
};

size_t lines(const Input& input) {
  const Cubin cubin = read_cubin(input.image);
  Stacks stacks(cubin);
  for (const CodeSection& section : cubin.code) stacks.locate(section);
  return stacks.frames().size();
}

size_t nvdisasm(const Input& input) { return run_nvdisasm(input.image, input.symbols).size(); }

size_t listing(const Input& input) { return parse_listing(input.listing).size(); }

size_t names(const Input& input) { return short_names(input.functions).size(); }

size_t allowlist(const Input& input) {
  const Allowlist list(std::vector<std::string>{"*gemm*", "regex:scan_\\d+"}, {});
  return std::ranges::count_if(input.functions, [&](auto& name) { return list.selects(name); });
}

size_t symbolize_first(const Input& input, int count) {
  const CubinRequest request{input.image,
                             {input.functions.begin(), input.functions.begin() + count}};
  Code code;
  symbolize({&request, 1}, Sources::kRead, code);
  return code.frames.size();
}

size_t one_function(const Input& input) { return symbolize_first(input, 1); }

size_t all_functions(const Input& input) {
  return symbolize_first(input, static_cast<int>(input.functions.size()));
}

std::optional<Input> given;

// A stage is linear if it does as many bytes a second on a large cubin as on a small one.
void stage(benchmark::State& state, size_t (*work)(const Input&)) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(work(*given));
  state.SetBytesProcessed(state.iterations() * std::ssize(given->image));
}

void wall_time(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(stage, lines, lines)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, nvdisasm, nvdisasm)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, listing, listing)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, names, names)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, allowlist, allowlist)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, one_function, one_function)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, all_functions, all_functions)->Apply(wall_time);

}  // namespace
}  // namespace pcsample

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fputs("usage: symbolizer_bench [FLAGS] CUBIN\n", stderr);
    return 2;
  }
  pcsample::given.emplace(argv[1]);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "symbolizer_bench: %s\n", error.what());
  return 1;
}
