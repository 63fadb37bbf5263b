// Kernels' source and SASS in the terminal, with each row's share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>

#include "analysis/analysis.h"
#include "report/report.h"

namespace pcsample {

struct AnnotationOptions {
  enum class View : uint8_t { kSource, kSass, kBoth };

  View view = View::kBoth;
  size_t top = 0;    // kernels; 0 means all
  bool all = false;  // cold stretches are not folded
  Terminal terminal;
  Selection chosen;  // its kernels are those to show; shares stay shares of all
};

void write_annotation(std::ostream& out, const Analysis& analysis,
                      const AnnotationOptions& options);

}  // namespace pcsample
