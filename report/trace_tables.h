// The columns of each ranking of a trace, and its words. Tables refer to the analysis.
#pragma once

#include <string>
#include <string_view>

#include "analysis/analysis.h"
#include "report/table.h"

namespace pcsample {

Table by_duration(const Analysis& analysis);
Table by_launch(const Analysis& analysis);
Table by_stream(const Analysis& analysis);
Table by_range(const Analysis& analysis);
Table by_device(const Analysis& analysis);

// The kernel's short name, or such as "[copy to device]".
std::string activity_name(Activity activity, const TracedKernel* kernel);
std::string activity_name(const OperationRow& row);

// "GPU 0", after the rank or process where the profile has several.
std::string device_name(const Profile& profile, Index process, uint32_t device);

// How much was traced, how idle the GPUs were, and what overlapped.
std::string describe_trace(const TraceSummary& trace);

}  // namespace pcsample
