// The options that choose what to sample other than by name: ranks, GPUs, times and launches.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "store/part.h"

namespace pcsample {

class ScopeOptions {
 public:
  // Parsing then throws UsageError for a bad value.
  explicit ScopeOptions(CLI::App& app);

  void apply(Settings& settings) const;

 private:
  Scope scope_;
  std::optional<int64_t> duration_ns_;
  std::vector<std::string> typed_;
};

}  // namespace pcsample
