// Makes one profile of several: a job's ranks, or repeated runs. It holds only their distinct code.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "store/profile_writer.h"

namespace pcsample {

class Merger {
 public:
  explicit Merger(const std::filesystem::path& path) : writer_(path) {}

  // Throws an Error if it has a process that was added before, or samples other kernels.
  void add(const Profile& profile, const std::string& name);

  // These need their short names before finish().
  Code& code() { return code_; }
  std::span<Trace> traces() { return writer_.traces(); }
  void finish() { writer_.finish(run_.value(), code_); }

 private:
  void add_run(const Run& run, const std::string& name);
  void add_code(const Code& code, const std::vector<Index>& indexes);
  Index file_like(const SourceFile& file);

  ProfileWriter writer_;
  std::optional<Run> run_;
  std::string first_name_;
  // The profile that had each process, which its start-up time tells from a later one of its pid.
  std::map<std::tuple<std::string, int64_t, int64_t>, std::string> origins_;
  Code code_;
  std::multimap<std::string, Index> files_;  // by path
  std::vector<int> lacks_;                   // how much each function is missing
};

}  // namespace pcsample
