#include "base/rank.h"

#include <cstdlib>
#include <utility>

namespace pcsample {
namespace {

// The innermost launcher first: torchrun may run under mpirun, and mpirun under Slurm.
constexpr std::pair<const char*, const char*> kVariables[] = {
    {"RANK", "WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

int number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::atoi(value) : -1;
}

}  // namespace

std::optional<Rank> own_rank() {
  for (const auto& [rank_variable, size_variable] : kVariables) {
    const int number = number_in(rank_variable);
    const int size = number_in(size_variable);
    if (size > 1 && number >= 0 && number < size) {
      return Rank{static_cast<uint32_t>(number), static_cast<uint32_t>(size)};
    }
  }
  return std::nullopt;
}

}  // namespace pcsample
