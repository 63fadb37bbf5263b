#include "analysis/trace_summary.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "analysis/chooser.h"
#include "store/occupancy.h"

namespace pcsample {
namespace {

bool timely(const Selection& selection, const GpuOperation& operation) {
  return !selection.timed() || (operation.timed() && selection.covers(seconds(operation.begin_ns)));
}

// Only its sums and devices.
Trace excerpt_of(const Trace& trace, const Selection& selection) {
  Trace excerpt;
  Occupancy occupancy(trace.operations.size() + 1);
  for (const GpuOperation& operation : trace.operations) {
    if (!timely(selection, operation)) continue;
    excerpt.sums[operation.key] += Durations::of(operation);
    occupancy.add(operation);
  }
  excerpt.devices = occupancy.times();
  std::ranges::sort(excerpt.devices, {}, &DeviceTime::device);
  return excerpt;
}

template <typename Key, typename Row>
std::vector<Row> longest_first(std::map<Key, Row>& by_key, auto time_of) {
  std::vector<Row> rows;
  rows.reserve(by_key.size());
  for (auto& [key, row] : by_key) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(), time_of);
  return rows;
}

Overlap overlap_of(const std::vector<DeviceRow>& devices) {
  const auto sum = [&devices](auto member) {
    double sum_ns = 0;
    for (const DeviceRow& row : devices)
      sum_ns += static_cast<double>(std::invoke(member, row.time));
    return sum_ns;
  };
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const double busy_ns = sum(&DeviceTime::busy_ns);
  const double idle_ns = sum(&DeviceTime::idle_ns);
  return {ratio(idle_ns, idle_ns + busy_ns),
          ratio(sum(&DeviceTime::concurrent_ns), sum(&DeviceTime::kernels_ns)),
          ratio(sum(&DeviceTime::hidden_ns), sum(&DeviceTime::copies_ns)),
          ratio(sum(&DeviceTime::shared_ns), busy_ns)};
}

class Summer {
 public:
  void add(const Trace& trace, const Trace& figures, const Chooser::Verdicts& verdicts) {
    const std::vector<Index> paths = paths_of(trace);
    for (const auto& [key, durations] : figures.sums) {
      if (!verdicts.selects(key)) continue;
      const TracedKernel* kernel = key.kernel == kNone ? nullptr : &trace.kernels[key.kernel];
      (kernel != nullptr ? summary_.kernels : summary_.copies) += durations;
      add_duration(trace, key, kernel, durations);
      StreamRow& stream = streams_
                              .try_emplace({trace.process, key.device, key.stream},
                                           StreamRow{trace.process, key.device, key.stream})
                              .first->second;
      (kernel != nullptr ? stream.kernels : stream.copies) += durations;
      for (Index label = key.label; label != kNone; label = trace.labels[label].parent) {
        LabelRow& row = labels_.try_emplace(paths[label], LabelRow{&trace, label}).first->second;
        row.all += durations;
        if (label == key.label) row.own += durations;
      }
    }
    for (const DeviceTime& time : figures.devices)
      summary_.devices.push_back({trace.process, time});
    uint64_t count = 0;
    for (const auto& [key, durations] : trace.sums) count += durations.count;
    summary_.unlisted += count - std::min<uint64_t>(count, trace.operations.size());
  }

  TraceSummary finish() && {
    summary_.durations =
        longest_first(durations_, [](const DurationRow& row) { return row.durations.total_ns; });
    summary_.streams = longest_first(streams_, &StreamRow::total_ns);
    summary_.labels = longest_first(labels_, [](const LabelRow& row) { return row.all.total_ns; });
    summary_.overlap = overlap_of(summary_.devices);
    return std::move(summary_);
  }

 private:
  // Numbers its labels alike with those of other traces.
  std::vector<Index> paths_of(const Trace& trace) {
    std::vector<Index> paths;
    for (const auto& [name, parent] : trace.labels) {
      const Index outer = parent == kNone ? kNone : paths[parent];
      paths.push_back(paths_.try_emplace({outer, name}, paths_.size()).first->second);
    }
    return paths;
  }

  void add_duration(const Trace& trace, const OperationKey& key, const TracedKernel* kernel,
                    const Durations& durations) {
    std::string_view name;
    std::string_view label;
    if (kernel != nullptr) name = kernel->mangled_name;
    if (key.label != kNone) label = trace.labels[key.label].name;
    DurationRow& row =
        durations_.try_emplace({key.activity, name}, DurationRow{key.activity, kernel})
            .first->second;
    row.durations += durations;
    row.by_label[label] += durations;
  }

  TraceSummary summary_;
  std::map<std::pair<Activity, std::string_view>, DurationRow> durations_;
  std::map<std::tuple<Index, uint32_t, uint32_t>, StreamRow> streams_;
  std::map<std::pair<Index, std::string_view>, Index> paths_;
  std::map<Index, LabelRow> labels_;
};

}  // namespace

double TraceSummary::share(const Durations& part) const {
  const double all_ns =
      static_cast<double>(kernels.total_ns) + static_cast<double>(copies.total_ns);
  return all_ns > 0 ? static_cast<double>(part.total_ns) / all_ns : 0;
}

TraceSummary summarize_traces(const Profile& profile, const Selection& selection) {
  const Chooser chooser(selection.kernels, selection.excluded_kernels);
  Summer summer;
  for (const Trace& trace : profile.traces) {
    const Trace excerpt = selection.timed() ? excerpt_of(trace, selection) : Trace{};
    summer.add(trace, selection.timed() ? excerpt : trace, chooser.judge(trace));
  }
  return std::move(summer).finish();
}

std::vector<OperationRow> list_operations(const Profile& profile, const Selection& selection) {
  const Chooser chooser(selection.kernels, selection.excluded_kernels);
  std::vector<OperationRow> rows;
  for (const Trace& trace : profile.traces) {
    const Chooser::Verdicts verdicts = chooser.judge(trace);
    std::vector<const GpuOperation*> ordered;
    ordered.reserve(trace.operations.size());
    for (const GpuOperation& operation : trace.operations) ordered.push_back(&operation);
    std::ranges::stable_sort(ordered, {}, [](const GpuOperation* each) {
      return std::pair(each->call, each->begin_ns);
    });
    uint64_t launches = 0;
    std::optional<int64_t> counted_call;
    for (const GpuOperation* operation : ordered) {
      const bool selected = verdicts.selects(operation->key);
      // A graph's launch counts once, whatever is in it.
      const bool counts = operation->in_graph || (selected && operation->key.kernel != kNone);
      if (counts && (!operation->in_graph || counted_call != operation->call)) {
        counted_call = operation->call;
        ++launches;
      }
      if (selected && timely(selection, *operation)) {
        rows.push_back({&trace, operation, counts ? launches - 1 : 0});
      }
    }
  }
  return rows;
}

std::vector<OperationRow> list_launches(const Profile& profile, Selection selection) {
  if (selection.kernels.empty() && selection.excluded_kernels.empty()) {
    selection.kernels = profile.run.kernels;
    selection.excluded_kernels = profile.run.excluded_kernels;
  }
  std::vector<OperationRow> rows = list_operations(profile, selection);
  std::erase_if(rows, [](const OperationRow& row) { return row.operation->key.kernel == kNone; });
  return rows;
}

}  // namespace pcsample
