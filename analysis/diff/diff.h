// What changed between two profiles, in SM time.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/change.h"
#include "analysis/diff/kernel_match.h"
#include "analysis/stalls.h"

namespace pcsample {

// For each Family.
using FamilyChanges = std::array<Change, kFamilyNames.size()>;

struct KernelChange {
  KernelPair functions;
  Change time;
  FamilyChanges families;
};

struct LineChange {
  Index kernel = 0;                   // in Diff::kernels
  Both<std::optional<Place>> places;  // none where the kernel has no such line
  Change time;
  std::string_view stall;  // its main reason, on the side where it costs more
};

// Rows are in the order of Change::rank(). Each list adds up to `total`.
struct Diff {
  Both<const Analysis*> analyses;
  Change total;
  FamilyChanges families;
  std::vector<KernelChange> kernels;
  std::vector<LineChange> lines;
  std::vector<Notice> notices;  // each profile's, and how the two runs differ; losses first

  const Profile& profile(Side side) const { return analyses[side]->profile; }
  bool complete() const {
    return analyses[kBase]->health.complete && analyses[kNew]->health.complete;
  }
};

// Kernels are chosen once they are matched, so that a name need be in only one of the profiles.
struct KernelChoice {
  std::vector<std::string> kernels;  // as in a Selection
  std::vector<std::string> excluded_kernels;
  // Compares only these, each side's as one kernel, whatever their names.
  std::optional<Both<std::vector<std::string>>> pair;
};

// The analyses select no kernels, and must outlive the result. Throws an Error for a choice that
// names no kernel.
Diff compare(const Both<const Analysis*>& analyses, const Both<SourceLines>& sources,
             const KernelChoice& choice = {});

}  // namespace pcsample
