#include "store/part.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "store/part_codec.h"

namespace pcsample {
namespace {

constexpr const char* kSettingsName = "settings";
constexpr std::string_view kPartExtension = ".part";

struct RecordHeader {
  uint64_t size;
  uint64_t checksum;
};

template <typename T>
std::string encode_record(const T& value) {
  std::string record(sizeof(RecordHeader), '\0');
  codec::Encoder(record).put(value);
  const std::string_view payload = std::string_view(record).substr(sizeof(RecordHeader));
  const RecordHeader header{payload.size(), content_hash(payload)};
  std::memcpy(record.data(), &header, sizeof header);
  return record;
}

// Decodes the record at `offset` and steps past it, if it is whole.
template <typename T>
std::optional<T> read_record(const std::filesystem::path& path, uint64_t& offset) {
  std::ifstream in(path, std::ios::binary | std::ios::ate);
  const auto file_size = static_cast<uint64_t>(in.tellg());
  RecordHeader header{};
  in.seekg(static_cast<std::streamoff>(offset));
  in.read(reinterpret_cast<char*>(&header), sizeof header);
  const uint64_t start = offset + sizeof header;
  if (!in || start > file_size || header.size > file_size - start) return std::nullopt;

  std::string payload(header.size, '\0');
  in.read(payload.data(), static_cast<std::streamsize>(payload.size()));
  if (!in || content_hash(payload) != header.checksum) return std::nullopt;
  T value;
  codec::Decoder(payload).get(value);
  offset = start + header.size;
  return value;
}

// A new, empty file whose name no other process has. A pid is not enough: hosts share the folder,
// and exec keeps the pid.
std::filesystem::path create_unique(const std::filesystem::path& folder, std::string_view ending) {
  std::string pattern = folder / fmt::format("{}-XXXXXX{}", getpid(), ending);
  const UniqueFd fd(mkostemps(pattern.data(), static_cast<int>(ending.size()), O_CLOEXEC));
  if (fd.get() < 0) {
    const int code = errno;
    throw system_error("cannot write in " + folder.string(), code);
  }
  return pattern;
}

// 0 for a file that is not there.
uint64_t size_of(const std::filesystem::path& path) {
  std::error_code absent;
  const uint64_t size = std::filesystem::file_size(path, absent);
  return absent ? 0 : size;
}

void append_to(const std::filesystem::path& path, std::string_view bytes) {
  // Writing past the limit raises a signal, which would kill the program.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (size_of(path) + bytes.size() > limit.rlim_cur) {
    throw system_error("cannot write " + path.string(), EFBIG);
  }
  write_all(open_file(path, O_WRONLY | O_APPEND | O_CREAT, 0600).get(), bytes, path);
}

enum class Durability : uint8_t { kCached, kOnDisk };

// In one step, because another process may read it at any time.
void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  Durability durability = Durability::kCached) {
  const std::filesystem::path draft = create_unique(path.parent_path(), ".draft");
  append_to(draft, bytes);
  if (durability == Durability::kOnDisk && fsync(open_file(draft, O_WRONLY).get()) != 0) {
    const int code = errno;
    throw system_error("cannot write " + path.string(), code);
  }
  std::filesystem::rename(draft, path);
}

std::filesystem::path cubin_path(const std::filesystem::path& folder, uint64_t hash) {
  return folder / fmt::format("{:016x}.cubin", hash);
}

std::filesystem::path segment_path(std::filesystem::path part, uint64_t segment) {
  return part += fmt::format(".{}", segment);
}

}  // namespace

void write_settings(const std::filesystem::path& folder, const Settings& settings) {
  replace_file(folder / kSettingsName, encode_record(settings));
}

Settings read_settings(const std::filesystem::path& folder) {
  uint64_t offset = 0;
  std::optional<Settings> settings = read_record<Settings>(folder / kSettingsName, offset);
  if (!settings) throw Error("cannot read the settings in " + folder.string() + "; remove it");
  return *std::move(settings);
}

bool has_settings(const std::filesystem::path& folder) {
  return std::filesystem::exists(folder / kSettingsName);
}

void remove_settings(const std::filesystem::path& folder) {
  std::filesystem::remove(folder / kSettingsName);
}

void write_cubin(const std::filesystem::path& folder, uint64_t hash, std::string_view bytes) {
  const std::filesystem::path path = cubin_path(folder, hash);
  if (!std::filesystem::exists(path)) replace_file(path, bytes);
}

std::string read_cubin(const std::filesystem::path& folder, uint64_t hash) {
  const std::filesystem::path path = cubin_path(folder, hash);
  std::string bytes = std::filesystem::exists(path) ? read_file(path) : "";
  if (content_hash(bytes) != hash) bytes.clear();
  return bytes;
}

// The file that gives a part its name is empty until it holds the digest.
PartWriter::PartWriter(const std::filesystem::path& folder, uint64_t segment_bytes)
    : path_(create_unique(folder, kPartExtension)), segment_bytes_(segment_bytes) {}

void PartWriter::append(const Batch& batch) {
  if (written_ >= segment_bytes_) {
    ++segment_;
    written_ = 0;
  }
  const std::string record = encode_record(batch);
  append_to(segment_path(path_, segment_), record);
  written_ += record.size();
}

std::vector<std::filesystem::path> list_parts(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> parts;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == kPartExtension) parts.push_back(entry.path());
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

void write_digest(const std::filesystem::path& part, const Digest& digest) {
  replace_file(part, encode_record(digest), Durability::kOnDisk);
  for (uint64_t segment = digest.segments;
       segment > 0 && std::filesystem::remove(segment_path(part, segment - 1));) {
    --segment;
  }
}

PartReader::PartReader(std::filesystem::path path, uint64_t most_segments)
    : path_(std::move(path)), most_segments_(most_segments) {
  uint64_t offset = 0;
  if (std::optional<Digest> digest = read_record<Digest>(path_, offset)) {
    segment_ = digest->segments;
    digested_ = std::move(digest->batches);
    std::ranges::reverse(digested_);
  }
}

std::optional<Batch> PartReader::next() {
  if (!digested_.empty()) {
    Batch batch = std::move(digested_.back());
    digested_.pop_back();
    return batch;
  }
  for (; segment_ < most_segments_; ++segment_, offset_ = 0) {
    // A segment has its final size only once the next one exists.
    const bool closed = std::filesystem::exists(segment_path(path_, segment_ + 1));
    const std::filesystem::path path = segment_path(path_, segment_);
    if (std::optional<Batch> batch = read_record<Batch>(path, offset_)) return batch;
    if (!closed || offset_ == 0 || offset_ != size_of(path)) break;
  }
  return std::nullopt;
}

uint64_t PartReader::unread_bytes() const {
  uint64_t bytes = 0;
  for (uint64_t segment = segment_; std::filesystem::exists(segment_path(path_, segment));
       ++segment) {
    bytes += size_of(segment_path(path_, segment));
  }
  return bytes - std::min(bytes, offset_);
}

}  // namespace pcsample
