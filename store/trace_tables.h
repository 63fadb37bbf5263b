// Traces to and from a profile's tables.
#pragma once

#include <span>
#include <vector>

#include "store/sqlite.h"
#include "store/trace.h"

namespace pcsample {

void write_operations(sql::Database& database, Index process,
                      std::span<const GpuOperation> operations);
// All but its operations.
void write_trace(sql::Database& database, const Trace& trace);

// None if a row belongs to no trace. The traces may yet be unsound.
std::optional<std::vector<Trace>> read_traces(sql::Database& database);

}  // namespace pcsample
