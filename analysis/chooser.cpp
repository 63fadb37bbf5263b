#include "analysis/chooser.h"

#include <algorithm>

namespace pcsample {

Verdict Chooser::judge(const std::string& mangled_name, const std::string& short_name) const {
  return allowlist_.judge(mangled_name) | Verdict{std::ranges::count(included_, short_name) > 0,
                                                  std::ranges::count(excluded_, short_name) > 0};
}

Chooser::Verdicts Chooser::judge(const Trace& trace) const {
  Verdicts verdicts{.copies = included_.empty()};
  for (const TracedKernel& kernel : trace.kernels) {
    verdicts.kernels.push_back(judge(kernel.mangled_name, kernel.short_name));
  }
  for (const Label& label : trace.labels) {
    verdicts.labels.push_back(verdicts.of_label(label.parent) | allowlist_.judge(label.name));
  }
  return verdicts;
}

}  // namespace pcsample
