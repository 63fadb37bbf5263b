// Works out when GPUs were busy and what overlapped, in bounded memory, from operations that come
// in no strict order.
#pragma once

#include <cstdint>
#include <vector>

#include "store/trace.h"

namespace pcsample {

class Occupancy {
 public:
  // An operation may come after `horizon` later ones. Beyond that, it may count as late.
  explicit Occupancy(size_t horizon) : horizon_(horizon) {}

  void add(const GpuOperation& operation);
  // Of all that was added, in order of the devices' first operations.
  std::vector<DeviceTime> times();

 private:
  struct Edge {
    int64_t time_ns;
    uint32_t slot;
    int8_t kernels;
    int8_t copies;
  };
  struct Slot {
    DeviceTime time;
    int64_t kernels = 0;
    int64_t copies = 0;
  };
  struct Sweep {
    std::vector<Slot> slots;
    int64_t reached_ns = 0;
    int busy = 0;  // devices

    void pass(const Edge& edge);
  };

  void sort_edges();

  size_t horizon_;
  Sweep settled_;
  std::vector<Edge> edges_;  // not yet passed
  size_t sorted_ = 0;
};

}  // namespace pcsample
