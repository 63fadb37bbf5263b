// Follows the parts of a run as they grow, and makes the profile of them. A function's lines are
// read as its first samples come, while its sources still exist.
#pragma once

#include <filesystem>
#include <map>

#include "store/part.h"
#include "store/profile_writer.h"
#include "symbolizer/disassembler.h"

namespace pcsample {

class Follower {
 public:
  // Replaces `profile`. `folder` has its settings by now.
  Follower(std::filesystem::path folder, const std::filesystem::path& profile);

  void catch_up();
  // These two are only for the run's own launcher, while the program runs.
  void compact_parts();
  void disassemble_some();
  // Whether a process on this host may yet add to its part.
  bool has_live_process() const;
  void finish(Run run);

 private:
  struct Part {
    PartReader reader;
    Index process = 0;
    Process state;
    uint64_t compacted = 0;  // segments
  };

  void locate_new_functions();

  std::filesystem::path folder_;
  Settings settings_;
  ProfileWriter writer_;
  std::map<std::filesystem::path, Part> parts_;
  Code code_;
  Disassembler disassembler_;
  int64_t latest_ns_ = 0;
};

}  // namespace pcsample
