// What the reader of a diff must know about the two runs.
#pragma once

#include <vector>

#include "analysis/diff/diff.h"

namespace pcsample {

inline constexpr Both<std::string_view> kSideNames = {"base", "new"};

// Whether any two contexts of the profiles were sampled at different periods.
bool periods_differ(const Diff& diff);

// `unshared` kernels were left out because one run's --kernels did not select them.
std::vector<Notice> remarks_on(const Diff& diff, const KernelChoice& choice, size_t unshared);

}  // namespace pcsample
