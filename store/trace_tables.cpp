#include "store/trace_tables.h"

#include <map>

namespace pcsample {
namespace {

using sql::Statement;

void give_key(Statement& statement, Index process, const OperationKey& key) {
  statement.give(process, key.activity, key.device, key.stream, nullable(key.kernel),
                 nullable(key.label));
}

// The first columns of a query, and their reading.
constexpr std::string_view kKeyColumns =
    "SELECT process, activity, device, stream, ifnull(kernel, -1), ifnull(label, -1), ";

bool next_keyed(Statement& select, Index& process, OperationKey& key, auto&... rest) {
  return select.next(process, key.activity, key.device, key.stream, key.kernel, key.label, rest...);
}

}  // namespace

void write_operations(sql::Database& database, Index process,
                      std::span<const GpuOperation> operations) {
  Statement add(
      database,
      "INSERT INTO _operation VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [key, call, in_graph, begin_ns, end_ns, bytes, grid, block] : operations) {
    give_key(add, process, key);
    add.run(call, in_graph, begin_ns, end_ns, bytes, grid.x, grid.y, grid.z, block.x, block.y,
            block.z);
  }
}

void write_trace(sql::Database& database, const Trace& trace) {
  const Index process = trace.process;
  Statement(database, "INSERT INTO _trace VALUES (?)").run(process);
  Statement add_kernel(database, "INSERT INTO _traced_kernel VALUES (?, ?, ?, ?)");
  for (Index id = 0; const TracedKernel& kernel : trace.kernels) {
    add_kernel.run(process, id++, kernel.mangled_name, kernel.short_name);
  }
  Statement add_label(database, "INSERT INTO _label VALUES (?, ?, ?, ?)");
  for (Index id = 0; const Label& label : trace.labels) {
    add_label.run(process, id++, label.name, nullable(label.parent));
  }
  Statement add_sum(database,
                    "INSERT INTO _operation_sum VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [key, sum] : trace.sums) {
    give_key(add_sum, process, key);
    add_sum.run(sum.count, sum.untimed, sum.bytes, sum.total_ns, sum.least_ns, sum.most_ns);
  }
  Statement add_time(database, "INSERT INTO _device_time VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const DeviceTime& time : trace.devices) {
    add_time.run(process, time.device, time.begin_ns, time.end_ns, time.kernels_ns,
                 time.concurrent_ns, time.copies_ns, time.hidden_ns, time.shared_ns, time.late_ns);
  }
}

std::optional<std::vector<Trace>> read_traces(sql::Database& database) {
  std::map<Index, Trace> traces;
  Index process = 0;
  for (Statement select(database, "SELECT process FROM _trace"); select.next(process);) {
    traces[process].process = process;
  }
  const size_t declared = traces.size();

  Statement kernels(database,
                    "SELECT process, mangled_name, short_name FROM _traced_kernel ORDER BY 1, id");
  for (TracedKernel row; kernels.next(process, row.mangled_name, row.short_name);) {
    traces[process].kernels.push_back(row);
  }
  Statement labels(database, "SELECT process, name, ifnull(parent, -1) FROM _label ORDER BY 1, id");
  for (Label row; labels.next(process, row.name, row.parent);)
    traces[process].labels.push_back(row);

  Statement operations(database, std::string(kKeyColumns) + R"(
      call, in_graph, begin_ns, end_ns, bytes, grid_x, grid_y, grid_z, block_x, block_y, block_z
      FROM _operation ORDER BY rowid)");
  for (GpuOperation row; next_keyed(operations, process, row.key, row.call, row.in_graph,
                                    row.begin_ns, row.end_ns, row.bytes, row.grid.x, row.grid.y,
                                    row.grid.z, row.block.x, row.block.y, row.block.z);) {
    traces[process].operations.push_back(row);
  }
  Statement sums(database, std::string(kKeyColumns) +
                               "count, untimed, bytes, total_ns, least_ns, most_ns "
                               "FROM _operation_sum");
  OperationKey key;
  for (Durations row; next_keyed(sums, process, key, row.count, row.untimed, row.bytes,
                                 row.total_ns, row.least_ns, row.most_ns);) {
    traces[process].sums[key] = row;
  }
  Statement times(database, R"(
      SELECT process, device, begin_ns, end_ns, kernels_ns, concurrent_ns, copies_ns, hidden_ns,
        shared_ns, late_ns
      FROM _device_time ORDER BY process, device)");
  for (DeviceTime row;
       times.next(process, row.device, row.begin_ns, row.end_ns, row.kernels_ns, row.concurrent_ns,
                  row.copies_ns, row.hidden_ns, row.shared_ns, row.late_ns);) {
    traces[process].devices.push_back(row);
  }

  if (traces.size() != declared) return std::nullopt;
  std::vector<Trace> all;
  all.reserve(declared);
  for (auto& [owner, trace] : traces) all.push_back(std::move(trace));
  return all;
}

}  // namespace pcsample
