// What each incident means, in words.
#pragma once

#include <string>

#include "store/profile.h"

namespace pcsample {

// Whole sentences. Empty for kUnsampledLaunches, which are told together.
std::string describe(const Incident& incident, const Profile& profile);

bool is_loss(IncidentKind kind);

}  // namespace pcsample
