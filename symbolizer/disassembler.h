// Gives functions their SASS: beside a running program with one nvdisasm, and otherwise several.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "store/code.h"

namespace pcsample {

// nvdisasm takes 60 to 130 MB for a few functions of a library's cubin.
inline constexpr size_t kMaxParallelCubins = 8;

// What a function's SASS is made from.
struct SassSource {
  uint32_t symbol = kNone;  // in its cubin; kNone if that lacks it
  // Set if its code alone gives all of its SASS. nvdisasm takes as long to start as to list 30,000
  // instructions, so such code is listed together with other cubins'.
  uint32_t architecture = 0;
  std::string code;
};

class Disassembler {
 public:
  using Clock = std::chrono::steady_clock;
  // Returns nvdisasm's text for some symbols of a cubin. It is called on other threads, and a
  // std::runtime_error from it becomes those functions' `sass_problem`.
  using Tool = std::function<std::string(uint64_t cubin_hash, std::span<const uint32_t> symbols)>;

  // `functions` may grow between calls.
  Disassembler(std::vector<Function>& functions, Tool tool)
      : functions_(functions), tool_(std::move(tool)) {}

  void add(Index function, const SassSource& source);
  // Starts an nvdisasm, unless one is under way or has ended so lately that they would take more
  // than a fifth of the time. Never waits.
  void advance(Clock::time_point now);
  void finish();

 private:
  using Sass = std::vector<std::vector<std::string>>;  // for each of a job's functions

  // One run of nvdisasm: on `code` if there is an architecture, and otherwise on one cubin.
  struct Job {
    uint32_t architecture = 0;
    uint64_t cubin_hash = 0;
    std::string code;
    std::vector<Index> functions;
    std::vector<uint32_t> symbols;
    std::vector<std::string> names;
    std::vector<size_t> lengths;
    size_t instructions = 0;
    std::future<Sass> sass;
  };

  Sass run(const Job& job) const;
  void start_longest(std::launch when);
  void collect();
  void apply(Job& job);

  std::vector<Function>& functions_;
  Tool tool_;
  std::list<Job> waiting_;
  std::list<Job> started_;
  // Of the jobs that advance() starts.
  Clock::time_point started_at_;
  Clock::time_point resting_until_;
};

}  // namespace pcsample
