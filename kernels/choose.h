// Picks what a sample program runs from its command line.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

namespace kernels {

template <typename T>
using Named = std::vector<std::pair<std::string, T>>;

// The entries that the arguments name, or all if there are none. An unknown name ends the program.
template <typename T>
Named<T> choose(const Named<T>& known, int argc, char** argv) {
  Named<T> chosen;
  for (int i = 1; i < argc; ++i) {
    const auto found = std::find_if(known.begin(), known.end(),
                                    [&](const auto& entry) { return entry.first == argv[i]; });
    if (found == known.end()) {
      std::fprintf(stderr, "no kernel is called %s\n", argv[i]);
      std::exit(2);
    }
    chosen.push_back(*found);
  }
  return chosen.empty() ? known : chosen;
}

}  // namespace kernels
