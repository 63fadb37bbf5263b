// symbolizer_bench [FLAGS] CUBIN...: times each stage of the symbolizer on the first cubin, CUPTI's
// look-up of the same instructions, and the whole for 40 kernels out of all the cubins.
#include <benchmark/benchmark.h>
#include <cupti_pcsampling.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "store/packing.h"
#include "symbolizer/allowlist.h"
#include "symbolizer/cubin.h"
#include "symbolizer/lines.h"
#include "symbolizer/listing.h"
#include "symbolizer/names.h"
#include "symbolizer/naming.h"
#include "symbolizer/nvdisasm.h"
#include "symbolizer/subprocess.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {
namespace {

constexpr size_t kKernels = 40;

struct Input {
  explicit Input(const char* path) : image(read_file(path)), sections(read_cubin(image).code) {
    for (const CodeSection& section : sections) {
      functions.push_back(section.name);
      symbols.push_back(section.symbol);
    }
  }

  std::string image;
  std::vector<CodeSection> sections;
  std::vector<std::string> functions;
  std::vector<uint32_t> symbols;
};

std::vector<Input> given;

size_t lines(const Input& input) {
  const Cubin cubin = read_cubin(input.image);
  return read_lines(cubin, cubin.code).frames.size();
}

size_t look_up_with_cupti(const Input& input) {
  const std::string& image = input.image;
  size_t found = 0;
  for (const CodeSection& section : input.sections) {
    for (size_t i = 0; i < section.instruction_count; ++i) {
      CUpti_GetSassToSourceCorrelationParams pc{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                                .cubin = image.data(),
                                                .functionName = section.name.c_str(),
                                                .cubinSize = image.size(),
                                                .pcOffset = i * kInstructionBytes};
      if (cuptiGetSassToSourceCorrelation(&pc) == CUPTI_SUCCESS) ++found;
      std::free(pc.fileName);
      std::free(pc.dirName);
    }
  }
  return found;
}

// In a new process each time, like our own lines, because CUPTI keeps the cubins that it has read.
size_t cupti_lines(const Input& input) {
  const auto work = [&] { return std::to_string(look_up_with_cupti(input)); };
  return std::stoul(run_forked("CUPTI", work, {std::chrono::hours(1), SIZE_MAX}, size_t{1} << 36));
}

size_t nvdisasm(const Input& input) { return run_nvdisasm(input.image, input.symbols).size(); }

size_t listing(const Input& input) {
  static const std::string text = run_nvdisasm(input.image, input.symbols);
  return parse_listing(text).size();
}

size_t names(const Input& input) { return short_names(input.functions).size(); }

size_t allowlist(const Input& input) {
  const Allowlist list(std::vector<std::string>{"*gemm*", "regex:scan_\\d+"}, {});
  return std::ranges::count_if(input.functions, [&](auto& name) { return list.selects(name); });
}

// As the launcher does it, for `count` functions of each cubin, evenly spaced.
size_t symbolize_some(std::span<const Input> inputs, size_t count) {
  std::vector<CubinRequest> requests;
  for (const Input& input : inputs) {
    benchmark::DoNotOptimize(pack_cubin(0, input.image));
    CubinRequest& request = requests.emplace_back(CubinRequest{input.image});
    const size_t taken = std::min(count, input.functions.size());
    for (size_t i = 0; i < taken; ++i) {
      request.functions.push_back(input.functions[i * input.functions.size() / taken]);
    }
  }
  Code code;
  symbolize(requests, SourceText::kRead, code);
  assign_short_names(code);
  return code.functions.size();
}

size_t one_function(const Input& input) { return symbolize_some({&input, 1}, 1); }

size_t all_functions(const Input& input) { return symbolize_some({&input, 1}, SIZE_MAX); }

size_t forty_kernels(const Input&) {
  return symbolize_some(given, (kKernels + given.size() - 1) / given.size());
}

rusage usage(int who) {
  rusage used{};
  getrusage(who, &used);
  return used;
}

// Of this process and its children, which is what a busy host disturbs least.
double cpu_ms() {
  double sum = 0;
  for (const rusage& used : {usage(RUSAGE_SELF), usage(RUSAGE_CHILDREN)}) {
    for (const timeval& time : {used.ru_utime, used.ru_stime}) {
      sum += 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
    }
  }
  return sum;
}

// The peak of memory leaves out child processes, and is a stage's own only if that runs alone.
void stage(benchmark::State& state, size_t (*work)(const Input&)) {
  if (work == listing) listing(given.front());
  const double before_ms = cpu_ms();
  size_t results = 0;
  while (state.KeepRunning()) results = work(given.front());
  state.counters["all_cpu_ms"] = {cpu_ms() - before_ms, benchmark::Counter::kAvgIterations};
  state.counters["results"] = static_cast<double>(results);
  state.counters["peak_MiB"] = static_cast<double>(usage(RUSAGE_SELF).ru_maxrss) / 1024;
}

void wall_time(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(stage, lines, lines)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, cupti_lines, cupti_lines)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, nvdisasm, nvdisasm)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, listing, listing)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, names, names)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, allowlist, allowlist)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, one_function, one_function)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, all_functions, all_functions)->Apply(wall_time);
BENCHMARK_CAPTURE(stage, forty_kernels, forty_kernels)->Apply(wall_time);

}  // namespace
}  // namespace pcsample

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) {
    std::fputs("usage: symbolizer_bench [FLAGS] CUBIN...\n", stderr);
    return 2;
  }
  for (int i = 1; i < argc; ++i) pcsample::given.emplace_back(argv[i]);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "symbolizer_bench: %s\n", error.what());
  return 1;
}
