#include "symbolizer/disassembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "base/parallel.h"

namespace pcsample {

void Disassembler::add(Index function, uint32_t symbol) {
  if (symbol == kNone) return;
  const uint64_t hash = functions_[function].cubin_hash;
  Job& job = waiting_.try_emplace(hash, Job{hash}).first->second;
  job.functions.push_back(function);
  job.symbols.push_back(symbol);
  job.instructions += functions_[function].instructions.size();
}

// So that the slowest does not run last and alone.
Disassembler::Job Disassembler::take_longest(std::launch when) {
  const auto longest = std::ranges::max_element(
      waiting_, {}, [](const auto& entry) { return entry.second.instructions; });
  Job job = std::move(waiting_.extract(longest).mapped());
  job.listing = std::async(when, [this, hash = job.cubin_hash, symbols = job.symbols] {
    return parse_listing(tool_(hash, symbols));
  });
  return job;
}

void Disassembler::complete(Job& job) {
  Listing listing;
  try {
    listing = job.listing.get();
  } catch (const std::runtime_error& error) {
    for (const Index index : job.functions) functions_[index].sass_problem = error.what();
    return;
  }
  for (const Index index : job.functions) {
    Function& function = functions_[index];
    const std::vector<std::string>& sass = listing[function.mangled_name];
    if (sass.size() != function.instructions.size()) {
      function.sass_problem =
          fmt::format("nvdisasm's output was not understood: it has {} instructions instead of {}",
                      sass.size(), function.instructions.size());
    } else {
      for (size_t i = 0; i < sass.size(); ++i) function.instructions[i].sass = sass[i];
    }
  }
}

void Disassembler::advance() {
  if (running_.listing.valid()) {
    if (running_.listing.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    complete(running_);
  }
  if (!waiting_.empty()) running_ = take_longest(std::launch::async);
}

void Disassembler::finish() {
  std::vector<Job> jobs;
  if (running_.listing.valid()) jobs.push_back(std::move(running_));
  while (!waiting_.empty()) jobs.push_back(take_longest(std::launch::deferred));
  in_parallel(jobs.size(), kMaxParallelCubins, [&](size_t i) { complete(jobs[i]); });
}

}  // namespace pcsample
