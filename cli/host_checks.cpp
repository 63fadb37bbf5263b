#include "cli/host_checks.h"

#include <fmt/format.h>
#include <linux/capability.h>

#include <cstdlib>
#include <fstream>
#include <map>

namespace pcsample {
namespace {

namespace fs = std::filesystem;
using State = Finding::State;

// What follows `key` in the first line of the file that starts with it; empty if none does.
std::string value_in(const fs::path& path, std::string_view key) {
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return "";
}

Finding check_permission(const fs::path& proc) {
  const std::string restricted = value_in(proc / "driver/nvidia/params", "RmProfilingAdminOnly: ");
  if (restricted == "0") return {State::kSound, "Access", "every user may read the counters"};
  const uint64_t capabilities =
      std::strtoull(value_in(proc / "self/status", "CapEff:").c_str(), nullptr, 16);
  if ((capabilities >> CAP_SYS_ADMIN & 1) != 0) {
    return {State::kSound, "Access", "this process has CAP_SYS_ADMIN"};
  }
  if ((capabilities >> CAP_PERFMON & 1) != 0) {
    return {State::kSound, "Access",
            "this process has CAP_PERFMON, which counts from driver 565 on"};
  }
  return {
      State::kDoubt, "Access",
      fmt::format("The driver {} the GPU's performance counters to administrators. An "
                  "administrator can put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` "
                  "in a file in /etc/modprobe.d and reboot, or give the job CAP_PERFMON or "
                  "CAP_SYS_ADMIN, as with `docker run --cap-add SYS_ADMIN`.",
                  restricted.empty() ? "may limit" : "limits")};
}

void check_holders(const fs::path& proc, std::vector<Finding>& findings) {
  constexpr const char* kPause = "Pause DCGM with `dcgmi profile --pause` while you sample.";
  constexpr const char* kWait = "Wait for it to end, or use another GPU.";
  const std::map<std::string, const char*> remedies = {
      {"nv-hostengine", kPause}, {"dcgm-exporter", kPause}, {"ncu", kWait}, {"nsys", kWait}};
  const size_t before = findings.size();
  std::error_code ignored;
  for (const fs::path& process : fs::directory_iterator(proc, ignored)) {
    const auto known = remedies.find(value_in(process / "comm", ""));
    if (known == remedies.end()) continue;
    findings.push_back({State::kDoubt, "Counters",
                        fmt::format("{} (process {}) may hold them. {}", known->first,
                                    process.filename().string(), known->second)});
  }
  if (findings.size() == before) {
    findings.push_back({State::kSound, "Counters", "no DCGM or Nsight process is in sight"});
  }
}

}  // namespace

std::vector<Finding> check_host(const fs::path& proc) {
  std::vector<Finding> findings = {check_permission(proc)};
  check_holders(proc, findings);
  return findings;
}

}  // namespace pcsample
