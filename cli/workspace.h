// The private folder beside the output in which a profile is made. Nothing outside it changes
// until the profile is whole, and what a kill leaves in it can be finished later.
#pragma once

#include <filesystem>
#include <optional>
#include <thread>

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

  Workspace(Workspace&&) = default;
  // Removes it if it was published. Until then it may hold the only copy of the samples.
  ~Workspace();

  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& output() const { return output_; }
  std::filesystem::path draft() const { return folder_ / "profile"; }

  // Moves the draft to the output.
  void publish(bool rotate);
  // Completes a publish() that a kill cut short, and says whether there was one.
  bool resume_publishing();
  // Replaces a file beside the output in one step.
  void place(const std::filesystem::path& path, std::string_view bytes) const;
  void remove();

 private:
  Workspace(const std::filesystem::path& output, UniqueFd lock);

  std::filesystem::path output_;
  std::filesystem::path folder_;  // absolute: the program may change directory
  UniqueFd lock_;
  std::jthread pulse_;
  bool published_ = false;
};

}  // namespace pcsample
