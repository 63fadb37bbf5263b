// Gathers the signs of each problem in a kernel into one piece of advice, with its evidence.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/causes/explanation.h"
#include "analysis/causes/kernel.h"

namespace pcsample {

// For Explanation::advice. `caused` is what each instruction caused, and is not empty.
std::vector<Advice> advise(const Kernel& kernel, const std::optional<Resources>& resources,
                           std::span<const InstructionRow> caused);

}  // namespace pcsample
