// pairs [NAME...]: runs the slow-and-fixed pairs, or the named ones. Prints each kernel's time a
// launch, and fails if the two of a pair disagree.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "kernels/choose.h"
#include "kernels/pairs/pairs.h"
#include "kernels/support.h"

namespace kernels {
namespace {

std::vector<float> results_of(const Pair::Launcher& launch, size_t result_count) {
  const auto on_device = device_array<float>(result_count);
  launch(on_device.get());
  synchronize();
  std::vector<float> results(result_count);
  check(cudaMemcpy(results.data(), on_device.get(), result_count * sizeof(float),
                   cudaMemcpyDeviceToHost));
  return results;
}

// Both are launched equally often, so that their totals compare, and until even the fixed one has
// run for long enough to be sampled well.
void time_pair(const std::string& name, const Pair& pair) {
  constexpr float kLeastSlowMs = 100;
  constexpr float kLeastFixedMs = 20;
  const auto on_device = device_array<float>(pair.result_count);
  const auto time_ms = [&](const Pair::Launcher& launch, int count) {
    const Mark begin;
    for (int i = 0; i < count; ++i) launch(on_device.get());
    return Mark().ms_since(begin);
  };
  int launches = 0;
  float slow_ms = 0;
  float fixed_ms = 0;
  for (int batch = 1; slow_ms < kLeastSlowMs || fixed_ms < kLeastFixedMs; batch *= 2) {
    slow_ms += time_ms(pair.slow, batch);
    fixed_ms += time_ms(pair.fixed, batch);
    launches += batch;
  }
  synchronize();
  print_figure((name + "_slow_ms").c_str(), slow_ms / static_cast<float>(launches));
  print_figure((name + "_fixed_ms").c_str(), fixed_ms / static_cast<float>(launches));
}

bool run_pair(const std::string& name, const Pair& pair) {
  const std::vector<float> slow = results_of(pair.slow, pair.result_count);
  const std::vector<float> fixed = results_of(pair.fixed, pair.result_count);
  time_pair(name, pair);
  if (std::all_of(slow.begin(), slow.end(), [](float value) { return value == 0; })) return false;
  // Some results are not floats, and so are compared as bytes.
  const void* bytes = slow.data();
  if (pair.tolerance == 0)
    return std::memcmp(bytes, fixed.data(), slow.size() * sizeof(float)) == 0;
  return std::equal(slow.begin(), slow.end(), fixed.begin(), [&](float a, float b) {
    return std::abs(a - b) <= pair.tolerance * std::abs(a);
  });
}

}  // namespace
}  // namespace kernels

int main(int argc, char** argv) {
  using namespace kernels;
  const Named<Pair (*)()> known = {
      {"table_walk", prepare_table_walk}, {"spills", prepare_spills},
      {"tile_rows", prepare_tile_rows},   {"fill", prepare_fill},
      {"invert", prepare_invert},         {"darts", prepare_darts},
      {"relax", prepare_relax},           {"remainders", prepare_remainders},
      {"decay", prepare_decay},           {"series", prepare_series}};

  for (const auto& [name, prepare] : choose(known, argc, argv)) {
    if (run_pair(name, prepare())) continue;
    std::fprintf(stderr, "%s_slow and %s_fixed do not give one result\n", name.c_str(),
                 name.c_str());
    return 1;
  }
}
