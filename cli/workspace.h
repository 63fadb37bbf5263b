// The private folder beside the output in which a profile is made. Nothing outside it changes
// until the profile is whole, and what a kill leaves in it can be finished later.
#pragma once

#include <filesystem>
#include <optional>

#include "base/files.h"

namespace pcsample {

class Workspace {
 public:
  // Throws an Error if the output's folder cannot be written, or has this workspace already.
  static Workspace create(const std::filesystem::path& output);

  // Whether `output` has a workspace of this user's. Another's is never read, because its parts
  // could name any file as a source.
  static bool exists(const std::filesystem::path& output);

  // Takes over that workspace, unless its launcher may still be alive.
  static std::optional<Workspace> adopt(const std::filesystem::path& output);

  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& output() const { return output_; }
  std::filesystem::path draft() const { return folder_ / "profile"; }

  // Moves the draft to the output, and removes the workspace.
  void publish(bool rotate);
  void remove();

 private:
  Workspace(const std::filesystem::path& output, UniqueFd lock);

  std::filesystem::path output_;
  std::filesystem::path folder_;  // absolute: the program may change directory
  UniqueFd lock_;
};

}  // namespace pcsample
