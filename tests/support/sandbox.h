// Runs the built programs as a user would, in a folder of their own, and reads what they leave.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "base/files.h"
#include "store/profile.h"

namespace pcsample::test {

using Command = std::vector<std::string>;

// Found from the test program's own place, so that the tree can be copied to a GPU host.
std::string built(const std::string& relative_path);

Command operator+(Command first, const Command& second);

struct Outcome {
  int status = 0;  // 128 + N for signal N
  std::string out;
  std::string err;

  // From a line `NAME VALUE` of the standard output.
  double figure(const std::string& name) const;
};

class Sandbox {
 public:
  Sandbox();

  std::filesystem::path path(const std::string& name) const { return work_ / name; }
  std::vector<std::string> files() const;

  // The command is the leader of a new process group. One at a time is waited for.
  pid_t start(const Command& command, const std::string& input = "") const;
  // A command that hangs is killed, with its group, and fails the test.
  Outcome wait(pid_t child) const;
  Outcome run(const Command& command, const std::string& input = "") const {
    return wait(start(command, input));
  }
  Outcome pcsample(const Command& words) const {
    return run(Command{built("bin/pcsample")} + words);
  }

  // Waits until the running command has printed `text`.
  void await_output(const std::string& text) const;

  Profile profile(const std::string& name = "pcsample.db") const;

 private:
  TempDir root_;
  std::filesystem::path work_;
};

// Weighted samples of the kernel with this short name, and their share of all.
double samples_of(const Profile& profile, const std::string& kernel);
double share_of(const Profile& profile, const std::string& kernel);

std::vector<std::string> kernel_names(const Profile& profile);
std::vector<IncidentKind> incident_kinds(const Profile& profile);

}  // namespace pcsample::test
