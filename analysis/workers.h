// Who did the work: a job's ranks, or processes where there are no ranks, and how evenly.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/profile.h"

namespace pcsample {

struct WorkerRow {
  Index process = 0;  // the first, where a rank has several
  Counts counts;
  double sm_ns = 0;

  void add(const Counts& more, double more_ns) {
    counts += more;
    sm_ns += more_ns;
  }
};

// SM time over the workers.
struct Balance {
  double least_ns = 0;
  double mean_ns = 0;
  double most_ns = 0;
  Index busiest = kNone;  // a process

  double most_over_mean() const { return mean_ns > 0 ? most_ns / mean_ns : 1; }
};

// One that could not be sampled is left out, so as not to look idle.
struct Workers {
  explicit Workers(const Profile& profile);

  std::vector<WorkerRow> rows;    // with no samples
  std::vector<Index> of_context;  // a position in `rows`, or kNone
};

Balance balance_of(std::span<const WorkerRow> rows);

// "rank 3", or "process 4021 on node7".
std::string worker_name(const Process& process);

}  // namespace pcsample
