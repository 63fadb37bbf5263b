// The names and sentences that every format shares. They may hold users' text, still raw.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"
#include "analysis/confidence.h"
#include "analysis/stalls.h"

namespace pcsample {

inline constexpr std::string_view kShareMeaning =
    "Shares are of SM time, so a kernel that uses few SMs is small here even if it runs long.";

// "12.3 ms" or "64.0 MB".
std::string ledger_amount(const Ledger& ledger, const LedgerEntry& entry);

std::string_view mode_name(Mode mode);

// The distinct values over a profile's contexts, joined; empty if it has none.
std::string describe_gpus(const Profile& profile);     // NVIDIA H100 (sm_90, 132 SMs)
std::string describe_modes(const Profile& profile);    // continuous
std::string describe_periods(const Profile& profile);  // 10 (1,024 cycles)

// The file's whole path, or the bracketed name of code with no line.
std::string place_path(const Code& code, const Place& place);
// "scale.cu:12", or that bracketed name.
std::string place_label(const Code& code, const Place& place);

// That, or "0x0130" for an instruction that has no line and is in no routine.
std::string spot_label(const Code& code, const Place& place, uint32_t offset);

// Whether any of the first `count` lines is more than a kernel's code that has none.
bool has_hot_lines(const Analysis& analysis, size_t count);

StallReason main_stall(const Profile& profile, const Cost& cost);
// "93.0% of its samples are waiting for global memory."
std::string describe_cost(const Profile& profile, const Cost& cost);

std::string describe_sm_time(double sm_ns);
std::string describe_instructions(const Issuing& issuing);  // "6.12 G", or "≤6.12 G"
std::string describe_ratio(double ratio);                   // 1.25×

// How evenly ranks or processes share the SM time. The analysis must have several.
std::string describe_balance(const Analysis& analysis);
std::string_view workers_label(const Analysis& analysis);

// "12.3% to 14.5%"
std::string describe_interval(const Share& share);

// "1.4", in points: the interval's longer side.
std::string describe_margin(const Share& share);

// The command that samples this kernel finely; empty if it was.
std::string sharpen_command(const Analysis& analysis, Index kernel);

}  // namespace pcsample
