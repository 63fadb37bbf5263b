// The entry point to causes and advice. Kernels are explained one by one, when they are asked for.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/causes/explanation.h"
#include "analysis/causes/machine_code.h"

namespace pcsample {

// Its functions may be called from several threads at once. Whatever the profile holds, they throw
// no Error: see Explanation::problem.
class Explainer {
 public:
  // `analysis` must outlive this, and its profile must outlive the results.
  explicit Explainer(const Analysis& analysis);
  explicit Explainer(Analysis&&) = delete;

  // `kernel` is a position in Code::functions. The result is not kept.
  Explanation explain(Index kernel) const;

  // The `count` pieces of advice that could remove the most samples of the run, most first. Kernels
  // that are too small to hold one of those, or are under 1% of the run, are not looked at.
  std::vector<Advice> top_advice(size_t count) const;

 private:
  const Analysis& analysis_;
  std::vector<Rows<InstructionRow>> rows_;  // of each function, costliest first
  MachineCodes machine_codes_;
};

}  // namespace pcsample
