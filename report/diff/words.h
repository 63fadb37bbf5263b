// The names and sentences that every format of a diff shares. They may hold users' text, still raw.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/diff/diff_report.h"

namespace pcsample {

inline constexpr std::string_view kSmTimeMeaning =
    "SM time is summed over SMs and launches, at the GPU's rated clock.";

// Whether each side has the kernel or line.
using Presence = Both<bool>;
Presence presence_of(const KernelChange& kernel);
Presence presence_of(const LineChange& line);
inline constexpr Presence kInBoth = {true, true};

// "added", "removed" or "matched".
std::string_view presence_name(Presence presence);

// "grew", "shrank", or "noise" for a change within it.
std::string_view direction_name(const Change& time);

std::string time_text(double time_ns);       // 12.3 ms
std::string delta_text(const Change& time);  // +12.3 ms
// "+4.5%", "added" or "removed". In time where the base is smaller than the noise.
std::string change_text(const Change& time, Presence presence = kInBoth);
std::string noise_text(const Change& time);  // ±4.8%, or likewise in time

// One side's short name, with a count of any other functions that were added to it.
std::string kernel_name(const Diff& diff, const KernelChange& kernel, Side side);
// That name, or "slow → fast" where they differ.
std::string kernel_label(const Diff& diff, const KernelChange& kernel);

// A line is shown as the new profile has it, if it does.
Side shown_side(const LineChange& line);
std::string line_label(const Diff& diff, const LineChange& line);  // scale.cu:12
std::string line_text(const DiffReport& report, const LineChange& line);

// The families that have samples, those that changed most first.
std::vector<size_t> families_by_change(const FamilyChanges& families);
// "global memory +1.20 s", or nothing if every family is within noise.
std::string main_family_change(const FamilyChanges& families);

// The command, the GPU and how it was sampled.
std::string describe_run(const Profile& profile);

// Starts with "Passed" or "Failed".
std::string describe_verdict(const Diff& diff, const Gate& gate);
// Empty unless the runs are too short for the limit.
std::string describe_resolution(const Diff& diff, const Gate& gate);

}  // namespace pcsample
