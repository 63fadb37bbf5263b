// Why one kernel's warps wait, and what to do about it. Offsets are bytes from the start of the
// kernel's section, and `kernel` is a position in Code::functions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/causes/work.h"
#include "analysis/confidence.h"

namespace pcsample {

// As the compiler fixed them. Shared memory that is sized at launch is not known.
struct Resources {
  uint32_t registers = 0;     // a thread
  uint64_t shared_bytes = 0;  // a block
  uint32_t local_bytes = 0;   // a thread: its stack, with spills and arrays
};

// A way from one instruction to another in the same section. An indirect branch has one a target.
struct Branch {
  uint32_t from = 0;
  uint32_t to = 0;
  bool conditional = false;
  bool call = false;
};

struct Loop {
  uint32_t header = 0;  // where each round begins
  // Its first and last instructions. Code between them need not all be its own.
  uint32_t first = 0;
  uint32_t last = 0;
  uint32_t instruction_count = 0;
  Index parent = kNone;  // always an earlier loop
  uint32_t depth = 0;    // how many loops are around it
  Place place;           // of its last branch back, which is usually the loop statement's
  Cost cost;             // with inner loops, but not with routines that it calls; may be empty
};

// The part of one instruction's samples with one reason that is charged to one cause.
struct Blame {
  uint32_t waiter = 0;
  uint32_t cause = 0;
  Index stall = 0;
  Work work = Work::kOther;  // what the cause does
  Counts counts;             // the raw ones are rounded so that they still add up
};

struct Advice {
  std::string_view id;     // stable, such as "load-latency"
  std::string_view title;  // says "likely" where samples cannot prove it
  Index kernel = 0;
  Place place;          // the line that causes the most of it
  uint32_t offset = 0;  // that line's costliest instruction
  Counts counts;        // the samples that it could remove, on all lines
  Share of_kernel;
  Share of_run;
  std::string evidence;     // whole sentences, which quote no text from the profile
  std::string_view remedy;  // whole sentences
};

struct Explanation {
  // Why stalls were not traced, if they were not. Then all stay where they waited, and there is no
  // blame or advice.
  std::string problem;
  std::optional<Resources> resources;
  std::vector<Branch> branches;  // in order of `from`
  std::vector<Loop> loops;
  // What each instruction and line caused: its own samples, less its blames as a waiter, plus those
  // as a cause. Costliest first. Each adds up to the kernel's cost, reason by reason.
  std::vector<InstructionRow> instructions;
  std::vector<LineRow> lines;
  std::vector<Blame> blames;   // in order of `waiter`, and then costliest first
  std::vector<Advice> advice;  // most samples first; no sample is in two

  // What the instruction waits for, costliest first; the first one's `work` names the kind of wait.
  std::span<const Blame> blames_of(uint32_t waiter) const;
};

}  // namespace pcsample
