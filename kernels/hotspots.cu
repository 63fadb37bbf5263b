// hotspots [KERNEL...]: runs the known-answer kernels, or the named ones, and prints their times.

#include <string>

#include "kernels/choose.h"
#include "kernels/known_answers.h"
#include "kernels/support.h"

int main(int argc, char** argv) {
  using namespace kernels;
  constexpr int kLaunches = 40;
  const Named<Launcher (*)()> known = {{"pointer_chase", prepare_pointer_chase},
                                       {"fma_chain", prepare_fma_chain},
                                       {"bank_conflicts", prepare_bank_conflicts},
                                       {"unbalanced_barrier", prepare_unbalanced_barrier},
                                       {"atomics", prepare_atomics},
                                       {"uncoalesced", prepare_uncoalesced}};

  for (const auto& [name, prepare] : choose(known, argc, argv)) {
    const Launcher launch = prepare();
    const Mark begin;
    for (int i = 0; i < kLaunches; ++i) launch();
    print_figure((name + "_ms").c_str(), Mark().ms_since(begin));
    synchronize();
  }
}
