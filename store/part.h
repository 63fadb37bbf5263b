// The files through which the launcher and the samplers talk, in a private folder beside the
// output: the launcher's settings, the sampled cubins, and one append-only part for each process.
//
// A part is a run of checksummed records, so a reader needs no lock and stops cleanly at a torn
// end. These files last only until the profile is made, so their format may change in any release.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/profile.h"

namespace pcsample {

// Tells the sampler where the folder is.
inline constexpr const char* kPartsVariable = "PCSAMPLE_PARTS";

struct Settings {
  Run run;
  int64_t start_unix_ns = 0;  // what the profile's times count from
  double budget = 0;          // the share of run time that windows may cost, 0 to 1
  bool rotate = false;        // an earlier output is to be kept as `.old`
  bool withhold_sources = false;
  std::vector<SourceFolder> source_folders;
};

void write_settings(const std::filesystem::path& folder, const Settings& settings);
Settings read_settings(const std::filesystem::path& folder);

// A cubin is a file of its own, which all processes share. It is written before any batch that
// refers to it, and read as empty if it is missing or damaged.
void write_cubin(const std::filesystem::path& folder, uint64_t hash, std::string_view bytes);
std::string read_cubin(const std::filesystem::path& folder, uint64_t hash);

struct FunctionId {
  uint64_t cubin_hash = 0;
  std::string mangled_name;
};

// One record of a part. Being one record, it adds up even if the process dies while writing it.
// Indexes are the process's own, and count through all of its batches.
struct Batch {
  // The whole present state.
  Process process;
  std::vector<Context> contexts;
  std::vector<Incident> incidents;

  // What is new since the batch before. Samples and spreads add to earlier ones.
  std::vector<FunctionId> functions;
  std::vector<std::string> stalls;
  std::vector<std::string> skipped_kernels;
  std::vector<Sample> samples;
  std::vector<Spread> spreads;
  int64_t begun_ns = 0;
  int64_t written_ns = 0;
};

// Holds no descriptor between batches: the program may close it, and reuse its number.
class PartWriter {
 public:
  explicit PartWriter(const std::filesystem::path& folder);
  void append(const Batch& batch) const;

 private:
  std::filesystem::path path_;
};

// The parts in `folder`, in order of name.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& folder);

// Reads a part that may still be growing.
class PartReader {
 public:
  explicit PartReader(std::filesystem::path path) : path_(std::move(path)) {}

  // None while the next record is incomplete or damaged.
  std::optional<Batch> next();
  uint64_t unread_bytes() const;

 private:
  std::filesystem::path path_;
  uint64_t offset_ = 0;
};

}  // namespace pcsample
