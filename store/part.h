// The files through which the launcher and the samplers talk, in a private folder beside the
// output: the launcher's settings, the sampled cubins, and one append-only part for each process.
//
// A part is a run of checksummed records, so a reader needs no lock and stops cleanly at a torn
// end. It is written in segments, and the launcher replaces those that it has read with a digest.
// These files last only until the profile is made, so their format may change in any release.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ranges.h"
#include "store/profile.h"

namespace pcsample {

// Tells the sampler where the folder is.
inline constexpr const char* kPartsVariable = "PCSAMPLE_PARTS";

// What to sample, beyond the kernels' names.
struct Scope {
  std::vector<Range> ranks;  // empty for all
  std::vector<Range> devices;
  int64_t from_ns = 0;
  int64_t to_ns = INT64_MAX;
  bool awaits_start = false;    // of the program's own cudaProfilerStart
  bool first_launches = false;  // of each kernel
  uint64_t launch_skip = 0;
  std::optional<uint64_t> launch_count;
  std::vector<std::string> labels;  // allowlist entries, of which a launch must be under one

  bool has_device(uint32_t device) const { return devices.empty() || contains(devices, device); }
  bool covers(int64_t time_ns) const { return from_ns <= time_ns && time_ns < to_ns; }
};

struct Settings {
  Run run;
  int64_t start_unix_ns = 0;  // what the profile's times count from
  double budget = 0;          // the share of run time that windows may cost, 0 to 1
  bool rotate = false;        // an earlier output is to be kept as `.old`
  bool withhold_sources = false;
  std::vector<SourceFolder> source_folders;
  Scope scope;
  bool trace = false;
};

void write_settings(const std::filesystem::path& folder, const Settings& settings);
Settings read_settings(const std::filesystem::path& folder);
bool has_settings(const std::filesystem::path& folder);
void remove_settings(const std::filesystem::path& folder);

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
  std::optional<Trace> trace;  // for Trace::extend()
};

// Holds no descriptor between batches: the program may close it, and reuse its number.
class PartWriter {
 public:
  explicit PartWriter(const std::filesystem::path& folder, uint64_t segment_bytes = 32 << 20);
  void append(const Batch& batch);

 private:
  std::filesystem::path path_;
  uint64_t segment_bytes_;
  uint64_t segment_ = 0;
  uint64_t written_ = 0;  // to that segment
};

// The parts in `folder`, in order of name.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& folder);

// Batches that add up to the same as a part's first `segments`.
struct Digest {
  uint64_t segments = 0;
  std::vector<Batch> batches;
};

// Removes those segments, once the digest is safely on disk.
void write_digest(const std::filesystem::path& part, const Digest& digest);

// Reads a part that may still be growing. It ends early if a digest overtakes it.
class PartReader {
 public:
  explicit PartReader(std::filesystem::path path, uint64_t most_segments = UINT64_MAX);

  // None while the next record is incomplete or damaged.
  std::optional<Batch> next();
  uint64_t segment() const { return segment_; }
  uint64_t unread_bytes() const;

 private:
  std::filesystem::path path_;
  uint64_t most_segments_;
  std::vector<Batch> digested_;  // the last first
  uint64_t segment_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace pcsample
