#include "symbolizer/disassembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/parallel.h"
#include "symbolizer/listing.h"
#include "symbolizer/nvdisasm.h"

namespace pcsample {
namespace {

// Past this, code starts another job, which another core can take.
constexpr size_t kFullJobInstructions = 30'000;
// Beside a program, the rest after a job is this many times as long as the job.
constexpr int kRestFactor = 4;

}  // namespace

void Disassembler::add(Index function, const SassSource& source) {
  if (source.symbol == kNone) return;
  const Function& added = functions_[function];
  auto job = std::ranges::find_if(waiting_, [&](const Job& other) {
    return other.architecture == source.architecture &&
           (other.architecture != 0 ? other.instructions < kFullJobInstructions
                                    : other.cubin_hash == added.cubin_hash);
  });
  if (job == waiting_.end()) job = waiting_.insert(job, {source.architecture, added.cubin_hash});
  job->code += source.code;
  job->functions.push_back(function);
  job->symbols.push_back(source.symbol);
  job->names.push_back(added.mangled_name);
  job->lengths.push_back(added.instructions.size());
  job->instructions += added.instructions.size();
}

Disassembler::Sass Disassembler::run(const Job& job) const {
  if (job.architecture != 0) {
    return parse_raw_listing(run_nvdisasm_raw(job.code, job.architecture), job.lengths);
  }
  Listing listing = parse_listing(tool_(job.cubin_hash, job.symbols));
  Sass sass;
  for (const std::string& name : job.names) sass.push_back(listing[name]);
  return sass;
}

// So that the slowest does not run last and alone.
void Disassembler::start_longest(std::launch when) {
  started_.splice(started_.end(), waiting_,
                  std::ranges::max_element(waiting_, {}, &Job::instructions));
  Job& job = started_.back();
  job.sass = std::async(when, [this, &job] { return run(job); });
}

// A function that got nothing from its code alone gets another try, in its cubin.
void Disassembler::apply(Job& job) {
  Sass sass;
  std::string failure;
  try {
    sass = job.sass.get();
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  for (size_t i = 0; i < job.functions.size(); ++i) {
    Function& function = functions_[job.functions[i]];
    if (failure.empty() && sass[i].size() == job.lengths[i]) {
      for (size_t k = 0; k < sass[i].size(); ++k)
        function.instructions[k].sass = std::move(sass[i][k]);
    } else if (job.architecture != 0) {
      add(job.functions[i], {job.symbols[i]});
    } else if (!failure.empty()) {
      function.sass_problem = failure;
    } else {
      function.sass_problem =
          fmt::format("nvdisasm's output was not understood: it has {} instructions instead of {}",
                      sass[i].size(), job.lengths[i]);
    }
  }
}

void Disassembler::collect() {
  for (; !started_.empty(); started_.pop_front()) apply(started_.front());
}

void Disassembler::advance(Clock::time_point now) {
  if (!started_.empty()) {
    if (started_.front().sass.wait_for(Clock::duration(0)) != std::future_status::ready) return;
    collect();
    resting_until_ = now + kRestFactor * (now - started_at_);
  }
  if (waiting_.empty() || now < resting_until_) return;
  started_at_ = now;
  start_longest(std::launch::async);
}

void Disassembler::finish() {
  while (!waiting_.empty() || !started_.empty()) {
    while (!waiting_.empty()) start_longest(std::launch::deferred);
    std::vector<Job*> jobs;
    for (Job& job : started_) jobs.push_back(&job);
    in_parallel(jobs.size(), kMaxParallelCubins, [&](size_t i) { jobs[i]->sass.wait(); });
    collect();
  }
}

}  // namespace pcsample
