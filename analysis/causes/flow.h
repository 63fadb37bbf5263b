// The control-flow graph of a function. Its nodes are positions in Function::instructions.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "analysis/causes/explanation.h"
#include "analysis/causes/sass.h"
#include "store/code.h"

namespace pcsample {

// A list of positions for each instruction.
class Links {
 public:
  Links() = default;
  Links(size_t instruction_count, std::span<const std::pair<Index, Index>> pairs);

  std::span<const Index> operator[](Index at) const {
    return std::span(targets_).subspan(starts_[at], starts_[at + 1] - starts_[at]);
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> targets_;
};

// Edges stay within a routine: a call leads to the instruction after it. Code that nothing reaches,
// such as the padding at the end, has no edges.
class Flow {
 public:
  Flow(const Function& function, std::span<const Operation> operations);

  size_t size() const { return callees_.size(); }
  const std::vector<Branch>& branches() const { return branches_; }
  // The first instructions of the function and of its routines, in order.
  const std::vector<Index>& entries() const { return entries_; }
  Index entry_of(Index at) const;

  std::span<const Index> successors(Index at) const { return successors_[at]; }
  std::span<const Index> predecessors(Index at) const { return predecessors_[at]; }
  // Whether it may run more or less often than the instruction before it.
  bool starts_block(Index at) const;

  // The entry of the routine that the instruction calls, or kNone.
  Index callee(Index at) const { return callees_[at]; }
  std::span<const Index> calls_to(Index entry) const { return calls_[entry]; }
  std::span<const Index> returns_from(Index entry) const { return returns_[entry]; }

 private:
  void find_routines(const Function& function, std::span<const Operation> operations);

  std::vector<Branch> branches_;
  std::vector<Index> entries_;
  std::vector<Index> callees_;
  Links successors_;
  Links predecessors_;
  Links calls_;
  Links returns_;
};

}  // namespace pcsample
