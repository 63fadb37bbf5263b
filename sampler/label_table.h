// Numbers the labels that launches are made under, and knows which of them the user chose.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "store/part.h"
#include "symbolizer/allowlist.h"

namespace pcsample {

// What all the labels around a launch come to.
struct Standing {
  Index label = kNone;    // the innermost that there was room for
  Verdict verdict;        // of --kernels and --exclude-kernels
  bool in_scope = false;  // of --nvtx-include
};

// Safe to call from several threads.
class LabelTable {
 public:
  static constexpr size_t kMostLabels = 16384;

  explicit LabelTable(const Settings& settings);

  // For a launch that the calling thread makes now.
  Standing standing();

  // Those numbered since the last call.
  std::vector<Label> take_new();
  bool overflowed();

 private:
  using Children = std::map<std::string, Standing, std::less<>>;

  Standing inside(const Standing& outer, std::string_view name) const;

  const Allowlist kernels_;
  const Allowlist scope_;

  std::mutex mutex_;
  std::map<Index, Children> children_;
  Index count_ = 0;
  std::vector<Label> new_;
  bool overflowed_ = false;
};

}  // namespace pcsample
