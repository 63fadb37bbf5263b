#include "analysis/views/stream_lanes.h"

#include <algorithm>
#include <tuple>

namespace pcsample {
namespace {

using Key = std::tuple<Index, uint32_t, uint32_t, bool>;

Key key_of(const OperationRow& row) {
  const OperationKey& key = row.operation->key;
  return {row.trace->process, key.device, key.stream, key.kernel == kNone};
}

std::vector<Key> busiest(const std::map<Key, double>& times_ns, size_t most) {
  std::vector<Key> keys;
  keys.reserve(times_ns.size());
  for (const auto& [key, time_ns] : times_ns) keys.push_back(key);
  std::ranges::stable_sort(keys, std::greater(), [&](const Key& key) { return times_ns.at(key); });
  keys.resize(std::min(keys.size(), most));
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

StreamLanes stream_lanes_of(const Analysis& analysis, size_t most) {
  constexpr size_t kCount = StreamLanes::kStretches;
  std::vector<OperationRow> rows = list_operations(analysis.profile, analysis.selection);
  std::erase_if(rows, [](const OperationRow& row) {
    return !row.operation->timed() || row.operation->begin_ns == row.operation->end_ns;
  });
  if (rows.empty()) return {};
  StreamLanes result{.begin_ns = INT64_MAX};
  std::map<Key, double> times_ns;
  for (const OperationRow& row : rows) {
    result.begin_ns = std::min(result.begin_ns, row.operation->begin_ns);
    result.end_ns = std::max(result.end_ns, row.operation->end_ns);
    times_ns[key_of(row)] += static_cast<double>(row.operation->end_ns - row.operation->begin_ns);
  }
  const std::vector<Key> keys = busiest(times_ns, most);
  result.omitted = times_ns.size() - keys.size();
  for (const auto& [process, device, stream, copies] : keys) {
    result.lanes.push_back({process, device, stream, copies, std::vector<double>(kCount)});
  }

  const auto place = [&result](int64_t time_ns) {
    return static_cast<double>(time_ns - result.begin_ns) * kCount /
           static_cast<double>(result.end_ns - result.begin_ns);
  };
  for (const OperationRow& row : rows) {
    const auto key = std::ranges::lower_bound(keys, key_of(row));
    if (key == keys.end() || *key != key_of(row)) continue;
    std::vector<double>& busy = result.lanes[key - keys.begin()].busy;
    const double from = place(row.operation->begin_ns);
    const double to = place(row.operation->end_ns);
    for (auto i = static_cast<size_t>(from); i < kCount && static_cast<double>(i) < to; ++i) {
      const auto left = static_cast<double>(i);
      // A graph's branches may overlap on one stream.
      busy[i] = std::min(1.0, busy[i] + std::min(to, left + 1) - std::max(from, left));
    }
  }
  return result;
}

}  // namespace pcsample
