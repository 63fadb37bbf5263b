// cubin_app STEP...: a program for the simulated GPU that loads its code from files. A step is
// a cubin, whose kernel `k` is run; `unload`, for the oldest cubin; or `wait`, for a signal.
#include <unistd.h>

#include <deque>
#include <iostream>

#include "base/files.h"
#include "base/hash.h"
#include "tests/fake/gpu.h"

int main(int argc, char** argv) {
  fake::initialize();
  fake::create_context();
  // Never destroyed: CUPTI's records point at their names.
  static auto* const kernels = new std::deque<fake::Kernel>;
  std::deque<std::string> images;
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    if (step == "unload") {
      fake::unload_module(images.front());
      images.pop_front();
    } else if (step == "wait") {
      std::cout << "waiting" << std::endl;
      pause();
    } else {
      const std::string& image = images.emplace_back(pcsample::read_file(step));
      fake::load_module(image);
      kernels->push_back({"k", 1, pcsample::content_hash(image)});
      fake::launch({&kernels->back(), 10'000}, nullptr);
      fake::synchronize();
    }
  }
}
