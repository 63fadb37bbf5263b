// hotspots [KERNEL...]: runs the known-answer kernels, or the named ones, and prints their times.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "kernels/known_answers.h"
#include "kernels/support.h"

int main(int argc, char** argv) {
  using namespace kernels;
  constexpr int kLaunches = 40;
  const std::vector<std::pair<std::string, Launcher (*)()>> known = {
      {"pointer_chase", prepare_pointer_chase},
      {"fma_chain", prepare_fma_chain},
      {"bank_conflicts", prepare_bank_conflicts},
      {"unbalanced_barrier", prepare_unbalanced_barrier},
      {"atomics", prepare_atomics},
      {"uncoalesced", prepare_uncoalesced}};

  std::vector<std::string> names(argv + 1, argv + argc);
  if (names.empty()) {
    for (const auto& kernel : known) names.push_back(kernel.first);
  }
  for (const std::string& name : names) {
    const auto kernel = std::find_if(known.begin(), known.end(),
                                     [&](const auto& entry) { return entry.first == name; });
    if (kernel == known.end()) {
      std::fprintf(stderr, "no kernel is called %s\n", name.c_str());
      return 2;
    }
    const Launcher launch = kernel->second();
    const Mark begin;
    for (int i = 0; i < kLaunches; ++i) launch();
    print_figure((name + "_ms").c_str(), Mark().ms_since(begin));
    synchronize();
  }
}
