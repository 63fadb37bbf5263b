// The Trace Event format, for Perfetto and chrome://tracing. Each GPU of each process is a process
// there, and each stream a thread.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "report/formats.h"
#include "report/trace_tables.h"

namespace pcsample {
namespace {

std::string microseconds(int64_t time_ns) {
  return fmt::format("{}.{:03}", time_ns / 1000, time_ns % 1000);
}

class Events {
 public:
  Events(std::ostream& out, const Profile& profile) : out_(out), profile_(profile) {}

  // In order of their beginnings.
  void add(const OperationRow& row) {
    const auto& [key, call, in_graph, begin_ns, end_ns, bytes, grid, block] = *row.operation;
    const size_t pid = process_of(row.trace->process, key.device);
    const size_t tid = thread_of(pid, *row.operation);
    std::string details =
        key.kernel == kNone
            ? fmt::format(R"("bytes":{})", bytes)
            : fmt::format(R"("launch":{},"grid":[{},{},{}],"block":[{},{},{}])", row.launch, grid.x,
                          grid.y, grid.z, block.x, block.y, block.z);
    if (key.label != kNone)
      details += R"(,"label":)" + json_text(label_path(*row.trace, key.label));
    write(fmt::format(
        R"({{"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}}}})",
        pid, tid, microseconds(begin_ns), microseconds(end_ns - begin_ns),
        key.kernel == kNone ? "copy" : "kernel", json_text(activity_name(row)), details));
  }

 private:
  void write(const std::string& event) { out_ << std::exchange(separator_, ",\n") << event; }

  void name(const char* what, size_t pid, size_t tid, const std::string& text) {
    write(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"{}_name","args":{{"name":{}}}}})",
                      pid, tid, what, json_text(text)));
  }

  size_t process_of(Index process, uint32_t device) {
    const auto [entry, added] = pids_.try_emplace({process, device}, pids_.size() + 1);
    if (added) name("process", entry->second, 0, device_name(profile_, process, device));
    return entry->second;
  }

  // A thread's events may not overlap, but a graph's branches do on one stream. So they take more.
  size_t thread_of(size_t pid, const GpuOperation& operation) {
    std::multimap<int64_t, size_t>& free_at = threads_[{pid, operation.key.stream}];
    size_t tid = 0;
    if (!free_at.empty() && free_at.begin()->first <= operation.begin_ns) {
      tid = free_at.extract(std::prev(free_at.upper_bound(operation.begin_ns))).mapped();
    } else {
      tid = ++thread_count_;
      name("thread", pid, tid, fmt::format("stream {}", operation.key.stream));
    }
    free_at.emplace(operation.end_ns, tid);
    return tid;
  }

  std::ostream& out_;
  const Profile& profile_;
  const char* separator_ = "\n";
  std::map<std::pair<Index, uint32_t>, size_t> pids_;
  std::map<std::pair<size_t, uint32_t>, std::multimap<int64_t, size_t>> threads_;
  size_t thread_count_ = 0;
};

}  // namespace

void write_chrome_trace(std::ostream& out, const Analysis& analysis) {
  std::vector<OperationRow> rows = list_operations(analysis.profile, analysis.selection);
  std::ranges::stable_sort(rows, {},
                           [](const OperationRow& row) { return row.operation->begin_ns; });
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  Events events(out, analysis.profile);
  for (const OperationRow& row : rows) {
    if (row.operation->timed() && out) events.add(row);
  }
  out << "\n]}\n";
}

}  // namespace pcsample
