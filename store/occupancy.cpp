#include "store/occupancy.h"

#include <algorithm>
#include <span>

namespace pcsample {

void Occupancy::Sweep::pass(const Edge& edge) {
  const int64_t span_ns = edge.time_ns - reached_ns;
  reached_ns = edge.time_ns;
  for (auto& [time, kernels, copies] : slots) {
    if (kernels > 0) time.kernels_ns += span_ns;
    if (kernels > 1) time.concurrent_ns += span_ns;
    if (copies > 0) time.copies_ns += span_ns;
    if (kernels > 0 && copies > 0) time.hidden_ns += span_ns;
    if (kernels + copies > 0 && busy > 1) time.shared_ns += span_ns;
  }
  Slot& slot = slots[edge.slot];
  busy -= slot.kernels + slot.copies > 0 ? 1 : 0;
  slot.kernels += edge.kernels;
  slot.copies += edge.copies;
  busy += slot.kernels + slot.copies > 0 ? 1 : 0;
}

void Occupancy::add(const GpuOperation& operation) {
  if (!operation.timed()) return;
  std::vector<Slot>& slots = settled_.slots;
  uint32_t slot = 0;
  while (slot < slots.size() && slots[slot].time.device != operation.key.device) ++slot;
  if (slot == slots.size()) slots.push_back({{operation.key.device, operation.begin_ns}});
  DeviceTime& time = slots[slot].time;
  time.begin_ns = std::min(time.begin_ns, operation.begin_ns);
  time.end_ns = std::max(time.end_ns, operation.end_ns);

  const int64_t begin_ns = std::clamp(settled_.reached_ns, operation.begin_ns, operation.end_ns);
  time.late_ns += begin_ns - operation.begin_ns;
  if (begin_ns == operation.end_ns) return;
  const bool kernel = operation.key.activity == Activity::kKernel;
  edges_.push_back({begin_ns, slot, static_cast<int8_t>(kernel), static_cast<int8_t>(!kernel)});
  edges_.push_back({operation.end_ns, slot, static_cast<int8_t>(kernel ? -1 : 0),
                    static_cast<int8_t>(kernel ? 0 : -1)});

  const size_t kept = 2 * horizon_;
  if (edges_.size() / 3 < horizon_) return;
  sort_edges();
  for (const Edge& edge : std::span(edges_).first(edges_.size() - kept)) settled_.pass(edge);
  edges_.erase(edges_.begin(), edges_.end() - static_cast<ptrdiff_t>(kept));
  sorted_ = kept;
}

void Occupancy::sort_edges() {
  const auto earlier = [](const Edge& a, const Edge& b) { return a.time_ns < b.time_ns; };
  const auto fresh = edges_.begin() + static_cast<ptrdiff_t>(sorted_);
  std::stable_sort(fresh, edges_.end(), earlier);
  std::inplace_merge(edges_.begin(), fresh, edges_.end(), earlier);
  sorted_ = edges_.size();
}

std::vector<DeviceTime> Occupancy::times() {
  sort_edges();
  Sweep sweep = settled_;
  for (const Edge& edge : edges_) sweep.pass(edge);
  std::vector<DeviceTime> times(sweep.slots.size());
  std::ranges::transform(sweep.slots, times.begin(), &Slot::time);
  return times;
}

}  // namespace pcsample
