// One kernel's code and costs, as the page's script reads them. web/data.ts has their types.
#pragma once

#include <set>
#include <span>

#include "analysis/analysis.h"
#include "analysis/causes/explanation.h"
#include "report/page/code_packer.h"

namespace pcsample {

// One kernel's part of the rankings, still costliest first.
struct KernelRows {
  Index kernel = 0;
  Rows<LineRow> lines;
  Rows<InstructionRow> instructions;
};

// Sets `files` to the source files that the kernel's view shows.
Json kernel_block(const Analysis& analysis, const KernelRows& rows, const Explanation& explanation,
                  const Excerpts& excerpts, std::set<Index>& files);

// The icicles of these kernels side by side, without the nodes that are too narrow to see.
Json icicle_table(const Analysis& analysis, std::span<const KernelRows> kernels,
                  const Counts& whole, const Excerpts& excerpts);

}  // namespace pcsample
