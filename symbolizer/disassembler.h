// Gives functions their SASS: beside a running program one cubin at a time, and otherwise several.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/code.h"
#include "symbolizer/listing.h"

namespace pcsample {

// nvdisasm takes 60 to 130 MB for a few functions of a library's cubin.
inline constexpr size_t kMaxParallelCubins = 8;

class Disassembler {
 public:
  // Returns nvdisasm's text for some symbols of a cubin. It is called on other threads, and a
  // std::runtime_error from it becomes those functions' `sass_problem`.
  using Tool = std::function<std::string(uint64_t cubin_hash, std::span<const uint32_t> symbols)>;

  // `functions` may grow between calls.
  Disassembler(std::vector<Function>& functions, Tool tool)
      : functions_(functions), tool_(std::move(tool)) {}

  // `symbol` is the function's in its cubin. With kNone there is nothing to do.
  void add(Index function, uint32_t symbol);
  // Starts on the next cubin, unless one is under way. Never waits.
  void advance();
  void finish();

 private:
  // The functions of one cubin.
  struct Job {
    uint64_t cubin_hash = 0;
    std::vector<Index> functions;
    std::vector<uint32_t> symbols;
    size_t instructions = 0;
    std::future<Listing> listing;
  };

  Job take_longest(std::launch when);
  void complete(Job& job);

  std::vector<Function>& functions_;
  Tool tool_;
  std::map<uint64_t, Job> waiting_;
  Job running_;
};

}  // namespace pcsample
