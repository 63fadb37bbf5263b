// Chooses the period and the way to collect, from how fast the GPU can make samples.
#pragma once

#include <cstdint>
#include <optional>

#include "store/profile.h"

namespace pcsample {

struct Needs {
  std::optional<uint32_t> period;  // as the user gave it
  bool by_launch = false;          // launches are selected, which only windows can do
  bool framework = false;          // the program runs a framework's many large kernels
};

// Fills in the mode, period and buffer size of `setup`, whose GPU is described.
void plan_sampling(Setup& setup, const Needs& needs);

// A period coarser than `overflowed` at which a window of `duration_ns` is not lost.
uint32_t period_to_fit(const Setup& setup, uint32_t overflowed, int64_t duration_ns);

// The least time in which the GPU can have made `samples`, which are at the setup's period.
int64_t least_duration_ns(const Setup& setup, double samples);

// How long after one flush the next comes, in a process of this age whose samples took `fetch_ns`
// to fetch.
int64_t flush_gap_ns(int64_t age_ns, int64_t fetch_ns);

}  // namespace pcsample
