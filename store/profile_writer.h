// Builds a profile's SQLite file from the batches of its processes, as they come.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/history.h"
#include "store/part.h"
#include "store/sqlite.h"

namespace pcsample {

// The file has no journal, and is a profile only after finish(): the parts are what survives a
// crash.
class ProfileWriter {
 public:
  explicit ProfileWriter(const std::filesystem::path& path);

  // The process that a part's batches are to be folded into.
  Index add_process();
  void fold(Index process, const Batch& batch);
  // For what the launcher knows. It follows the last batch of the process that it concerns.
  void add_incident(const Incident& incident);

  // Every function that has samples. A function's index in the profile is its position here.
  const std::vector<FunctionId>& functions() const { return functions_; }
  // Does nothing for one that it has.
  void add_cubin(uint64_t hash, std::string_view bytes);
  // Stores what was appended to `code` since the last call. It runs parallel to functions().
  void add_code(const Code& code);

  void commit();
  // `code` has its short names by now.
  void finish(const Run& run, const Code& code);

 private:
  struct Folded {
    History history;
    // The profile's index for each of the process's own.
    std::vector<Index> contexts;
    std::vector<Index> functions;
    std::vector<Index> stalls;
  };

  void fold_state(Index process, const Batch& batch);
  void fold_names(Folded& folded, const Batch& batch);
  void fold_samples(Folded& folded, const Batch& batch);

  sql::Database database_;
  std::vector<Folded> processes_;
  Index context_count_ = 0;
  std::vector<FunctionId> functions_;
  std::map<std::pair<uint64_t, std::string>, Index> function_indexes_;
  std::map<std::string, Index> stall_indexes_;
  std::set<uint64_t> stored_cubins_;
  Index stored_functions_ = 0;
  Index stored_frames_ = 0;
  Index stored_files_ = 0;
};

}  // namespace pcsample
