// The part of a profile that a report is about.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// What is left empty selects everything.
struct Selection {
  std::vector<std::string> kernels;  // allowlist entries, labels, or short names as in reports
  std::vector<std::string> excluded_kernels;
  std::vector<std::string> stalls;  // reasons or families
  std::optional<double> from_s;
  std::optional<double> to_s;

  bool timed() const { return from_s || to_s; }
  bool covers(double time_s) const {
    return time_s >= from_s.value_or(time_s) && (!to_s || time_s < *to_s);
  }
};

// One flag for each of Code::functions; a label selects every kernel that ran under it. Throws an
// Error, with the nearest names, for an entry that matches nothing.
std::vector<bool> select_functions(const Profile& profile, const Selection& selection);

// The mangled names and the labels that its traces have.
std::vector<std::string> traced_names(const Profile& profile);

// One flag for each of Profile::stalls. Throws an Error for a name that is no reason or family.
std::vector<bool> select_stalls(const Profile& profile, const Selection& selection);

// The slices that lie mostly inside the selected time.
bool selects(const Selection& selection, const Slice& slice);

struct Excerpt {
  std::vector<Sample> samples;  // one per (context, function, offset, stall)
  int64_t begin_ns = 0;         // of the slices that were taken
  int64_t end_ns = 0;
  bool assumed = false;  // some function's samples are spread over its PCs as in the whole run
};

// The samples of those slices. Throws an Error if there are none.
Excerpt select_time(const Profile& profile, const Selection& selection);

}  // namespace pcsample
