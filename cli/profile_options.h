// How the verbs that read a profile open it, and choose a part of it.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "analysis/selection.h"
#include "store/profile.h"

namespace pcsample {

// A run under that name that did not finish is read in the file's place, since it is newer.
Profile open_profile(const std::string& path);

// --kernels, --exclude-kernels, --stall, --from and --to.
class SelectionOptions {
 public:
  explicit SelectionOptions(CLI::App& app);

  // Throws UsageError.
  Selection selection() const;

 private:
  Selection typed_;  // with its lists not yet split
};

}  // namespace pcsample
