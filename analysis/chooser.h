// Applies lists of kernels to a profile, where a kernel also has its short name and its labels.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/trace.h"
#include "symbolizer/allowlist.h"

namespace pcsample {

// The lists must outlive it.
class Chooser {
 public:
  Chooser(std::span<const std::string> included, std::span<const std::string> excluded)
      : included_(included), excluded_(excluded), allowlist_(included, excluded) {}

  Verdict judge(const std::string& mangled_name, const std::string& short_name) const;

  struct Verdicts {
    std::vector<Verdict> kernels;
    std::vector<Verdict> labels;  // each with those around it
    bool copies = false;          // which have no name to be included by

    Verdict of_label(Index label) const { return label == kNone ? Verdict{} : labels[label]; }
    bool selects(const OperationKey& key) const {
      return key.kernel == kNone ? copies : (kernels[key.kernel] | of_label(key.label)).selected();
    }
  };
  Verdicts judge(const Trace& trace) const;

 private:
  std::span<const std::string> included_;
  std::span<const std::string> excluded_;
  Allowlist allowlist_;
};

}  // namespace pcsample
