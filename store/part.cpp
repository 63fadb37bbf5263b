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

void append_to(const std::filesystem::path& path, std::string_view bytes) {
  // Writing past the limit raises a signal, which would kill the program.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (std::filesystem::file_size(path) + bytes.size() > limit.rlim_cur) {
    throw system_error("cannot write " + path.string(), EFBIG);
  }
  write_all(open_file(path, O_WRONLY | O_APPEND).get(), bytes, path);
}

// In one step, because another process may read it at any time.
void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path draft = create_unique(path.parent_path(), ".draft");
  append_to(draft, bytes);
  std::filesystem::rename(draft, path);
}

std::filesystem::path cubin_path(const std::filesystem::path& folder, uint64_t hash) {
  return folder / fmt::format("{:016x}.cubin", hash);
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

PartWriter::PartWriter(const std::filesystem::path& folder)
    : path_(create_unique(folder, kPartExtension)) {}

void PartWriter::append(const Batch& batch) const { append_to(path_, encode_record(batch)); }

std::vector<std::filesystem::path> list_parts(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> parts;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == kPartExtension) parts.push_back(entry.path());
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

std::optional<Batch> PartReader::next() { return read_record<Batch>(path_, offset_); }

uint64_t PartReader::unread_bytes() const { return std::filesystem::file_size(path_) - offset_; }

}  // namespace pcsample
