// What a profile says that it cost.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "store/profile.h"

namespace pcsample {

struct LedgerEntry {
  enum class Unit : uint8_t { kDelay, kCpuTime, kBytes, kCount };

  std::string_view field;  // in JSON and SQL
  std::string_view label;
  int64_t Ledger::*amount;
  Unit unit;
  bool estimated;
};

// The delays add up to the time that profiling added.
inline constexpr auto kLedgerEntries = std::to_array<LedgerEntry>({
    {"startup_ns", "start-up", &Ledger::startup_ns, LedgerEntry::Unit::kDelay, false},
    {"modules_ns", "module loads", &Ledger::modules_ns, LedgerEntry::Unit::kDelay, false},
    {"launches_ns", "launches", &Ledger::launches_ns, LedgerEntry::Unit::kDelay, true},
    {"windows_ns", "windows", &Ledger::windows_ns, LedgerEntry::Unit::kDelay, false},
    {"shutdown_ns", "shut-down", &Ledger::shutdown_ns, LedgerEntry::Unit::kDelay, false},
    {"driver_ns", "in the driver", &Ledger::driver_ns, LedgerEntry::Unit::kDelay, true},
    {"helper_cpu_ns", "helper CPU", &Ledger::helper_cpu_ns, LedgerEntry::Unit::kCpuTime, false},
    {"host_bytes", "host memory", &Ledger::host_bytes, LedgerEntry::Unit::kBytes, true},
    {"cubin_bytes", "cubin copies", &Ledger::cubin_bytes, LedgerEntry::Unit::kBytes, false},
    {"gpu_bytes", "GPU memory", &Ledger::gpu_bytes, LedgerEntry::Unit::kBytes, true},
    {"launches", "launches charged", &Ledger::launches, LedgerEntry::Unit::kCount, true},
});

struct Overhead {
  Ledger ledger;  // of the process that was held up longest
  int64_t added_ns = 0;
  double percent = 0;  // added time over the unprofiled time
  std::string advice;  // why it is high and what lowers it; empty if it is not
};

Overhead overhead_of(const Profile& profile);

}  // namespace pcsample
