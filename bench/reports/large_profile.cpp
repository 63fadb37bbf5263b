// large_profile CUBIN OUT [RANK [KERNELS [SECONDS]]]: makes up a profile of 1,000 kernels, or
// KERNELS, with at least 1,000 instructions each on average, to time reports and merges on. The
// code is copies of the cubin's. The samples are random, seeded by the rank, and within 8 seconds
// fall on every instruction, which is more than a real run gives.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <random>
#include <utility>

#include "base/files.h"
#include "store/profile_writer.h"
#include "symbolizer/naming.h"
#include "symbolizer/symbolizer.h"

namespace pcsample {
namespace {

constexpr size_t kInstructionsEach = 1000;
constexpr uint32_t kJobSize = 1000;
constexpr int64_t kStretches = 8;
constexpr int64_t kStretchNs = 1'000'000'000;
const std::vector<std::string> kStalls = {"selected",         "wait",    "long_scoreboard",
                                          "short_scoreboard", "barrier", "math_pipe_throttle"};

// Each copy of the cubin gets its own hash. Short kernels are passed over while the total lags.
Code copy_code(const std::string& image, size_t kernels, ProfileWriter& writer) {
  Code code;
  symbolize(std::vector<CubinRequest>{{image}}, SourceText::kRead, code);
  const std::vector<Function> originals = std::exchange(code.functions, {});
  const auto size = [](const Function& function) { return function.instructions.size(); };
  if (originals.empty() || size(std::ranges::max(originals, {}, size)) < kInstructionsEach) {
    throw std::runtime_error("the cubin needs a kernel of 1,000 instructions");
  }
  size_t instructions = 0;
  for (uint64_t hash = 1; code.functions.size() < kernels; ++hash) {
    writer.add_cubin(hash, image);
    for (const Function& function : originals) {
      const size_t count = code.functions.size() + 1;
      if (count > kernels || instructions + size(function) < count * kInstructionsEach) continue;
      instructions += size(function);
      code.functions.push_back(function);
      code.functions.back().cubin_hash = hash;
    }
  }
  assign_short_names(code);
  return code;
}

// Kernels' sizes follow Zipf's law, and each stretch samples another part of their instructions.
void add_samples(const Code& code, int64_t stretch, std::mt19937& random, Batch& batch) {
  std::lognormal_distribution<double> heat(0, 2);
  Totals& totals = batch.contexts.front().totals;
  for (Index function = 0; function < code.functions.size(); ++function) {
    const size_t size = code.functions[function].instructions.size();
    for (auto position = static_cast<uint32_t>(stretch); position < size; position += kStretches) {
      for (const Index stall :
           {Index{0}, static_cast<Index>(1 + random() % (kStalls.size() - 1))}) {
        const auto raw = static_cast<uint64_t>(1 + 200 * heat(random) / (function + 1));
        const uint64_t idle = stall == 0 ? 0 : raw / 2;
        const Counts counts{raw, idle, static_cast<double>(raw), static_cast<double>(idle)};
        batch.samples.push_back({0, function, position * kInstructionBytes, stall, counts});
        totals.received += raw;
        totals.observed += counts.weighted;
      }
    }
  }
}

void write_profile(const std::string& image, const std::filesystem::path& path, uint32_t rank,
                   size_t kernels, int64_t seconds) {
  std::filesystem::remove(path);
  ProfileWriter writer(path);
  const Code code = copy_code(image, kernels, writer);
  const Index process = writer.add_process();
  Batch batch{.process = {.pid = rank + 1,
                          .host = "made-up",
                          .program = "large",
                          .finished = true,
                          .rank = Rank{rank, kJobSize}},
              .contexts = {{0, {0, "Made-up GPU", 90, 132, 1'980'000, Mode::kContinuous, 17}}},
              .stalls = kStalls};
  for (const Function& function : code.functions) {
    batch.functions.push_back({function.cubin_hash, function.mangled_name});
  }
  std::mt19937 random(rank);
  for (int64_t stretch = 0; stretch < seconds; ++stretch) {
    batch.written_ns = batch.begun_ns + kStretchNs;
    add_samples(code, stretch % kStretches, random, batch);
    writer.fold(process, batch);
    batch = {.process = batch.process, .contexts = batch.contexts, .begun_ns = batch.written_ns};
  }
  writer.finish({.command = "made-up", .wall_ns = batch.begun_ns, .exit_status = 0}, code);
}

}  // namespace
}  // namespace pcsample

int main(int argc, char** argv) try {
  if (argc < 3)
    throw std::runtime_error("usage: large_profile CUBIN OUT [RANK [KERNELS [SECONDS]]]");
  const auto number = [&](int position, int usual) {
    return argc > position ? std::stoi(argv[position]) : usual;
  };
  pcsample::write_profile(pcsample::read_file(argv[1]), argv[2], number(3, 0), number(4, 1000),
                          number(5, 8));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
