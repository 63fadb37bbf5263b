#include "report/trace_tables.h"

#include <fmt/format.h>

#include <array>
#include <memory>

#include "report/text.h"

namespace pcsample {
namespace {

using Look = Column::Look;

// In the order of Activity. The first of each pair is as in the SQL views.
constexpr std::array<std::pair<const char*, const char*>, 7> kActivities = {{
    {"kernel", ""},
    {"to_device", "[copy to device]"},
    {"to_host", "[copy to host]"},
    {"on_device", "[copy on device]"},
    {"between_devices", "[copy between devices]"},
    {"other_copy", "[other copy]"},
    {"fill", "[fill]"},
}};

double part_of(int64_t part, int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

Cell whole_ns(int64_t time_ns) { return static_cast<uint64_t>(std::max<int64_t>(time_ns, 0)); }
Cell readable(int64_t time_ns) { return format_fine_duration(static_cast<double>(time_ns)); }
Cell readable_bytes(uint64_t bytes) {
  return bytes > 0 ? Cell{format_bytes(static_cast<double>(bytes))} : Cell{};
}

// `Rows` points to a vector, and is copied into each column.
template <typename Rows>
class Columns {
 public:
  Columns(const Profile& profile, Rows rows) : profile_(profile), rows_(std::move(rows)) {}

  Column of(std::string_view name, Look look, auto value) const {
    return {name, look, [rows = rows_, value](size_t row) -> Cell { return value((*rows)[row]); }};
  }
  Column number(std::string_view name, auto value) const { return of(name, Look::kCount, value); }

  // For programs: `rank`, `pid` and the rest. For people: the rank or pid, if there are several.
  Table table(auto process_of, std::vector<Column> fields, std::vector<Column> shown) const {
    const auto process = [&profile = profile_, process_of](const auto& row) -> const Process& {
      return profile.processes[process_of(row)];
    };
    fields.push_back(number("rank", [process](const auto& row) {
      return process(row).rank ? Cell{uint64_t{process(row).rank->number}} : Cell{};
    }));
    fields.push_back(number(
        "pid", [process](const auto& row) { return static_cast<uint64_t>(process(row).pid); }));
    if (profile_.traces.size() > 1) {
      shown.insert(shown.begin(), of("in", Look::kText, [process](const auto& row) {
                     return worker_name(process(row));
                   }));
    }
    return {rows_->size(), std::move(fields), std::move(shown)};
  }

 private:
  const Profile& profile_;
  Rows rows_;
};

std::string extent_text(const Extent& extent) {
  if (extent.z != 1) return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z);
  return extent.y != 1 ? fmt::format("{}x{}", extent.x, extent.y) : std::to_string(extent.x);
}

}  // namespace

std::string activity_name(Activity activity, const TracedKernel* kernel) {
  return kernel != nullptr ? kernel->short_name : kActivities[static_cast<size_t>(activity)].second;
}

std::string activity_name(const OperationRow& row) {
  const OperationKey& key = row.operation->key;
  return activity_name(key.activity,
                       key.kernel == kNone ? nullptr : &row.trace->kernels[key.kernel]);
}

std::string device_name(const Profile& profile, Index process, uint32_t device) {
  return fmt::format(
      "{}GPU {}", profile.traces.size() > 1 ? worker_name(profile.processes[process]) + ", " : "",
      device);
}

Table by_duration(const Analysis& analysis) {
  using Row = const DurationRow&;
  const Columns make(analysis.profile, &analysis.trace.durations);
  const auto timed = [&make](std::string_view name, auto form, auto value) {
    return make.number(name, [=](Row row) {
      const uint64_t count = row.durations.count - row.durations.untimed;
      return count > 0 ? form(value(row.durations, count)) : Cell{};
    });
  };
  const auto total = [](const Durations& all, uint64_t) { return all.total_ns; };
  const auto least = [](const Durations& all, uint64_t) { return all.least_ns; };
  const auto most = [](const Durations& all, uint64_t) { return all.most_ns; };
  const auto mean = [](const Durations& all, uint64_t count) {
    return static_cast<int64_t>(static_cast<uint64_t>(all.total_ns) / count);
  };
  const Column name = make.of("kernel", Look::kText,
                              [](Row row) { return activity_name(row.activity, row.kernel); });
  const Column count = make.number("count", [](Row row) { return row.durations.count; });
  const Column share = make.of("share", Look::kShare, [&trace = analysis.trace](Row row) {
    return trace.share(row.durations);
  });
  return {
      analysis.trace.durations.size(),
      {name,
       make.of("activity", Look::kPhrase,
               [](Row row) { return kActivities[static_cast<size_t>(row.activity)].first; }),
       count, timed("total_ns", whole_ns, total), share, timed("mean_ns", whole_ns, mean),
       timed("least_ns", whole_ns, least), timed("most_ns", whole_ns, most),
       make.number("bytes", [](Row row) { return row.durations.bytes; })},
      {share, timed("time", readable, total), count, timed("mean", readable, mean),
       timed("least", readable, least).spared(), timed("most", readable, most).spared(),
       make.number("moved", [](Row row) { return readable_bytes(row.durations.bytes); }).spared(),
       name}};
}

Table by_launch(const Analysis& analysis) {
  using Row = const OperationRow&;
  const Columns make(analysis.profile, std::make_shared<const std::vector<OperationRow>>(
                                           list_launches(analysis.profile, analysis.selection)));
  const auto timed = [&make](std::string_view name, auto value) {
    return make.number(
        name, [value](Row row) { return row.operation->timed() ? value(*row.operation) : Cell{}; });
  };
  const auto extent = [&make](std::string_view name, Extent GpuOperation::*which) {
    return make.number(name, [which](Row row) { return extent_text(row.operation->*which); });
  };
  const Column launch = make.number("launch", [](Row row) { return row.launch; });
  const Column kernel = make.of("kernel", Look::kText, [](Row row) { return activity_name(row); });
  const Column label = make.of("label", Look::kText, [](Row row) {
    return label_path(*row.trace, row.operation->key.label);
  });
  const Column stream =
      make.number("stream", [](Row row) { return uint64_t{row.operation->key.stream}; });
  const Column device =
      make.number("device", [](Row row) { return uint64_t{row.operation->key.device}; });
  const Column grid = extent("grid", &GpuOperation::grid);
  const Column block = extent("block", &GpuOperation::block);
  return make.table(
      [](Row row) { return row.trace->process; },
      {launch, kernel,
       timed("begin_ns", [](const GpuOperation& each) { return whole_ns(each.begin_ns); }),
       timed("duration_ns",
             [](const GpuOperation& each) { return whole_ns(each.end_ns - each.begin_ns); }),
       grid, block, device, stream,
       make.number("in_graph", [](Row row) { return uint64_t{row.operation->in_graph}; }), label},
      {make.number("launch", [](Row row) { return std::to_string(row.launch); }),
       timed("begins",
             [](const GpuOperation& each) {
               return Cell{fmt::format("{:.6f} s", seconds(each.begin_ns))};
             }),
       timed("takes",
             [](const GpuOperation& each) { return readable(each.end_ns - each.begin_ns); }),
       grid, block.spared(), stream.spared(), kernel, label.spared()});
}

Table by_stream(const Analysis& analysis) {
  using Row = const StreamRow&;
  const Columns make(analysis.profile, &analysis.trace.streams);
  const Column device = make.number("device", [](Row row) { return uint64_t{row.device}; });
  const Column stream = make.number("stream", [](Row row) { return uint64_t{row.stream}; });
  const Column kernels = make.number("kernels", [](Row row) { return row.kernels.count; });
  const Column copies = make.number("copies", [](Row row) { return row.copies.count; });
  const Column share = make.of("share", Look::kShare, [&trace = analysis.trace](Row row) {
    return trace.share(row.kernels) + trace.share(row.copies);
  });
  return make.table(
      [](Row row) { return row.process; },
      {device, stream, share, kernels,
       make.number("kernels_ns", [](Row row) { return whole_ns(row.kernels.total_ns); }), copies,
       make.number("copies_ns", [](Row row) { return whole_ns(row.copies.total_ns); }),
       make.number("bytes", [](Row row) { return row.copies.bytes; })},
      {device, stream, share, kernels,
       make.number("in kernels", [](Row row) { return readable(row.kernels.total_ns); }), copies,
       make.number("in copies", [](Row row) { return readable(row.copies.total_ns); }),
       make.number("moved", [](Row row) { return readable_bytes(row.copies.bytes); })});
}

Table by_range(const Analysis& analysis) {
  using Row = const LabelRow&;
  const Columns make(analysis.profile, &analysis.trace.labels);
  const Column label =
      make.of("label", Look::kText, [](Row row) { return label_path(*row.trace, row.label); });
  const Column kernels = make.number("kernels", [](Row row) { return row.all.count; });
  const Column share = make.of("share", Look::kShare,
                               [&trace = analysis.trace](Row row) { return trace.share(row.all); });
  return {
      analysis.trace.labels.size(),
      {label, kernels, make.number("total_ns", [](Row row) { return whole_ns(row.all.total_ns); }),
       share, make.number("own_ns", [](Row row) { return whole_ns(row.own.total_ns); })},
      {share, make.number("time", [](Row row) { return readable(row.all.total_ns); }),
       make.number("own", [](Row row) { return readable(row.own.total_ns); }), kernels, label}};
}

Table by_device(const Analysis& analysis) {
  using Row = const DeviceRow&;
  const Columns make(analysis.profile, &analysis.trace.devices);
  const auto field = [&make](std::string_view name, auto member) {
    return make.number(name, [member](Row row) { return whole_ns(std::invoke(member, row.time)); });
  };
  const auto span = [](const DeviceTime& time) { return time.end_ns - time.begin_ns; };
  const auto ratio = [&make](std::string_view name, auto part, auto whole) {
    return make.of(name, Look::kShare, [=](Row row) {
      return part_of(std::invoke(part, row.time), std::invoke(whole, row.time));
    });
  };
  const Column device = make.number("device", [](Row row) { return uint64_t{row.time.device}; });
  return make.table(
      [](Row row) { return row.process; },
      {device, field("begin_ns", &DeviceTime::begin_ns), field("end_ns", &DeviceTime::end_ns),
       field("busy_ns", &DeviceTime::busy_ns), field("idle_ns", &DeviceTime::idle_ns),
       field("kernels_ns", &DeviceTime::kernels_ns),
       field("concurrent_ns", &DeviceTime::concurrent_ns),
       field("copies_ns", &DeviceTime::copies_ns), field("hidden_ns", &DeviceTime::hidden_ns),
       field("shared_ns", &DeviceTime::shared_ns)},
      {device, make.number("span", [span](Row row) { return readable(span(row.time)); }),
       ratio("idle", &DeviceTime::idle_ns, span), ratio("kernels", &DeviceTime::kernels_ns, span),
       ratio("concurrent", &DeviceTime::concurrent_ns, span),
       ratio("copies", &DeviceTime::copies_ns, span), ratio("hidden", &DeviceTime::hidden_ns, span),
       ratio("shared", &DeviceTime::shared_ns, span)});
}

std::string describe_trace(const TraceSummary& trace) {
  const auto counted = [](const Durations& all, const char* one, const char* many) {
    return fmt::format("{} {} in {}", format_count(static_cast<double>(all.count)),
                       all.count == 1 ? one : many,
                       format_fine_duration(static_cast<double>(all.total_ns)));
  };
  std::string text = counted(trace.kernels, "kernel", "kernels");
  if (trace.copies.count > 0)
    text += ", " + counted(trace.copies, "copy or fill", "copies and fills");
  text += ".";
  const Overlap& overlap = trace.overlap;
  if (trace.devices.empty()) return text;
  text +=
      fmt::format(" Idle {} of the time from the first to the last.", format_share(overlap.idle));
  const auto add = [&text](double share, const char* pattern) {
    if (share > 0) text += fmt::format(fmt::runtime(pattern), format_share(share));
  };
  add(overlap.concurrent, " Kernels overlap for {} of their time.");
  add(overlap.hidden, " Kernels hide {} of the copying.");
  add(overlap.shared, " GPUs work together for {} of their busy time.");
  return text;
}

}  // namespace pcsample
