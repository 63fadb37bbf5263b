// Builds a profile's SQLite file from the batches of its processes as they come, or from others.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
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
  // Adds all but the run and the code. Returns the index here of each of its functions.
  std::vector<Index> add_profile(const Profile& profile);
  // For what the launcher knows. It follows the last batch of the process that it concerns.
  void add_incident(const Incident& incident);

  // Every function that has samples. A function's index in the profile is its position here.
  const std::vector<FunctionId>& functions() const { return functions_; }
  // Does nothing for one that it has.
  void add_cubin(uint64_t hash, std::string_view bytes);

  // Without their operations, which are stored as they come.
  std::span<Trace> traces() { return traces_; }

  void commit();
  // `code` runs parallel to functions(). It and traces() have their short names by now.
  void finish(const Run& run, const Code& code);

 private:
  // The profile's index for each of a part's or another profile's own.
  struct Indexes {
    std::vector<Index> contexts;
    std::vector<Index> functions;
    std::vector<Index> stalls;

    Sample of(const Sample& sample) const;
  };
  struct Folded {
    History history;
    Indexes indexes;
    Index trace = kNone;
  };

  void put_process(Index id, const Process& process);
  void put_context(Index id, Index process, const Context& context);
  void add_names(Indexes& indexes, std::span<const FunctionId> functions,
                 std::span<const std::string> stalls, std::span<const std::string> skipped_kernels);
  void add_samples(std::span<const Sample> samples, const auto& translate);
  void add_spreads(std::span<const Spread> spreads, const Indexes& indexes);
  void add_slices(std::span<const Slice> slices);
  void add_code(const Code& code);
  void add_cubin(const StoredCubin& cubin);
  void add_trace(Index process, const Trace& more);

  sql::Database database_;
  std::vector<Folded> processes_;
  Index context_count_ = 0;
  std::vector<FunctionId> functions_;
  std::map<std::pair<uint64_t, std::string>, Index> function_indexes_;
  std::map<std::string, Index> stall_indexes_;
  std::set<uint64_t> stored_cubins_;
  std::vector<Trace> traces_;
  size_t operation_count_ = 0;
};

}  // namespace pcsample
