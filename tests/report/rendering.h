// What the tests of every format share.
#pragma once

#include <sstream>
#include <string>

#include "report/report.h"
#include "tests/analysis/small_profile.h"

namespace pcsample {

inline std::string render(const Profile& profile, const ReportOptions& options) {
  std::ostringstream out;
  write_report(out, analyze(profile), options);
  return out.str();
}

// Markup, a formula, both forms of terminal escape, a line end and a byte that is not UTF-8.
inline const std::string kHostile = "=</script><img src=x>'\"\x1b[2J\u009b0m\n\xe9{}";

// The small profile with that in every text that a user or a program can choose.
inline Profile hostile_profile() {
  Profile profile = small_profile();
  profile.run.command = profile.contexts[0].setup.gpu_name = profile.stalls[kWait] = kHostile;
  profile.incidents.push_back({.kind = IncidentKind::kSamplingEnded, .detail = kHostile});
  for (Function& function : profile.code.functions) {
    function.short_name = function.full_name = function.mangled_name = kHostile;
    function.instructions.back().sass = function.instructions.back().routine = kHostile;
    function.sass_problem = kHostile;
  }
  profile.code.frames[1].function = profile.code.files[0].path = kHostile;
  profile.code.files[0].text = "\n" + kHostile;
  return profile;
}

}  // namespace pcsample
