// Which of a parallel job's processes this one is.
#pragma once

#include <cstdint>
#include <optional>

namespace pcsample {

struct Rank {
  uint32_t number = 0;
  uint32_t job_size = 0;  // over 1, and over `number`
};

// From the variables of torchrun, Open MPI, MPICH and Slurm. None in a job of one process.
std::optional<Rank> own_rank();

}  // namespace pcsample
