#include "analysis/incidents.h"

#include <fmt/format.h>

#include "analysis/workers.h"

namespace pcsample {
namespace {

std::string describe_overflow(const Incident& incident, const Profile& profile) {
  const bool continuous = incident.context != kNone &&
                          profile.contexts[incident.context].setup.mode == Mode::kContinuous;
  if (continuous) {
    return fmt::format(
        "The sampling buffer overflowed, so sampling ended at {:.2f} s: everything from then to "
        "{:.2f} s is missing. Use a higher --period, or leave pcsample a free CPU core.",
        seconds(incident.begin_ns), seconds(incident.end_ns));
  }
  return fmt::format(
      "The sampling buffer overflowed: an unknown number of samples between {:.2f} s and {:.2f} s "
      "are missing, because a launch ran too long for this period. --period auto samples such "
      "launches whole.",
      seconds(incident.begin_ns), seconds(incident.end_ns));
}

std::string describe_shared_gpu(const Incident& incident, const Profile& profile) {
  std::string holder = fmt::format("process {}", incident.count);
  for (const Process& process : profile.processes) {
    if (incident.process != kNone && process.rank &&
        static_cast<uint64_t>(process.pid) == incident.count &&
        process.host == profile.processes[incident.process].host) {
      holder = worker_name(process);
    }
  }
  return fmt::format(
      "Left out, because {} was sampling GPU {}, and only one process can. --ranks chooses which.",
      holder, incident.detail);
}

}  // namespace

std::string describe(const Incident& incident, const Profile& profile) {
  switch (incident.kind) {
    case IncidentKind::kCannotSample:
      return fmt::format("Could not sample: {}.", incident.detail);
    case IncidentKind::kSamplingEnded:
      return fmt::format("Sampling ended at {:.2f} s, and later work is missing: {}.",
                         seconds(incident.begin_ns), incident.detail);
    case IncidentKind::kOverflow:
      return describe_overflow(incident, profile);
    case IncidentKind::kPeriodCoarsened:
      return fmt::format("From {:.2f} s on the period was {}, so that launches fit the buffer.",
                         seconds(incident.begin_ns), incident.count);
    case IncidentKind::kWindowUnfinished:
      return fmt::format(
          "The GPU was still busy at {:.2f} s, when the program ended: the window opened at "
          "{:.2f} s lacks the samples that were not yet decoded. --period auto keeps up with such "
          "kernels.",
          seconds(incident.end_ns), seconds(incident.begin_ns));
    case IncidentKind::kWaitedInVain:
      return fmt::format(
          "A launch was held back from {:.2f} s to {:.2f} s for a kernel that may have been "
          "waiting for it. That kernel's samples count only if no later window replaced them.",
          seconds(incident.begin_ns), seconds(incident.end_ns));
    case IncidentKind::kStaleModule:
      return fmt::format(
          "A module was unloaded while no window could be opened, so from {:.2f} s on, kernels "
          "loaded in its place may be shown under its names. --period auto avoids this.",
          seconds(incident.begin_ns));
    case IncidentKind::kDamagedPart:
      return fmt::format("The last {} bytes of the recorded data were damaged, and left out.",
                         incident.count);
    case IncidentKind::kSharedGpu:
      return describe_shared_gpu(incident, profile);
    case IncidentKind::kTraceFailed:
      return fmt::format("The trace lacks work; it failed at {:.2f} s: {}.",
                         seconds(incident.begin_ns), incident.detail);
    case IncidentKind::kTraceDropped:
      return fmt::format("The trace lacks {} operations, which CUPTI had no room for.",
                         incident.count);
    case IncidentKind::kTracedInstead:
      return fmt::format("Kernels and copies were timed instead, from {:.2f} s on.",
                         seconds(incident.begin_ns));
    case IncidentKind::kTraceCoarsened:
      return "There were too many labels or streams to keep apart. Some launches count under the "
             "label around theirs, or under no label and stream 0.";
    case IncidentKind::kUnsampledLaunches:
      break;
  }
  return "";
}

bool is_loss(IncidentKind kind) {
  return kind != IncidentKind::kPeriodCoarsened && kind != IncidentKind::kWaitedInVain &&
         kind != IncidentKind::kTracedInstead && kind != IncidentKind::kTraceCoarsened;
}

}  // namespace pcsample
