// Searches backwards from an instruction, along every path that can lead to it, for what it may be
// waiting for. Instructions are given as positions in Function::instructions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "analysis/causes/kernel.h"

namespace pcsample {

struct Suspect {
  Index at = 0;
  uint32_t distance = 0;   // instructions on the shortest path from it
  bool only_read = false;  // the wait is for it to read its operands, not for its result
};

// All searches share an allowance of steps in proportion to the kernel's size, so that no shape of
// code takes quadratic time. Compiled code stays far within it. Once it is spent, searches reach
// only a few hundred instructions back: ask about costly instructions first.
class Tracer {
 public:
  explicit Tracer(const Kernel& kernel);

  // What may have set a scoreboard that `waiter` waits on, since the last wait on it.
  std::vector<Suspect> setters(Index waiter);

  // The last instruction on each path to `from` that does one of these kinds of work.
  std::vector<Suspect> latest(Index from, std::initializer_list<Work> kinds);

  // The copies in the group that `commit` closes.
  std::vector<Suspect> copies(Index commit);

 private:
  // A path's state on reaching an instruction.
  struct Step {
    Index at = 0;
    uint32_t distance = 0;
    Index call = kNone;  // whose routine the path has entered, by its return
    // Of the setters from here on: how many of the first the waiter lets run, and how many in all
    // can still be unfinished.
    uint32_t let_run = 0;
    uint32_t unfinished = 0;
  };

  // Calls `visit(Step&)` once for each instruction, nearest first. It returns whether to go on past
  // that one, and may add to `found`.
  template <typename Visit>
  void search(Step start, std::vector<Suspect>& found, Visit visit);
  void step_back(const Step& from);
  void enqueue(Step step, Index at);
  void add_setters(Index waiter, unsigned scoreboard, uint32_t let_run,
                   std::vector<Suspect>& found);

  const Kernel& kernel_;
  int64_t steps_left_;
  std::vector<Step> queue_;
  uint32_t search_number_ = 0;
  std::vector<uint32_t> queued_in_;  // the last search that reached each instruction
};

}  // namespace pcsample
