#include "store/part.h"

#include <fcntl.h>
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

}  // namespace

void write_settings(const std::filesystem::path& folder, const Settings& settings) {
  // Replaced in one step, because a process may be starting at any time.
  const std::filesystem::path draft = folder / "settings.new";
  write_file(draft, encode_record(settings));
  std::filesystem::rename(draft, folder / kSettingsName);
}

Settings read_settings(const std::filesystem::path& folder) {
  uint64_t offset = 0;
  std::optional<Settings> settings = read_record<Settings>(folder / kSettingsName, offset);
  if (!settings) throw Error("cannot read the settings in " + folder.string() + "; remove it");
  return *std::move(settings);
}

PartWriter::PartWriter(const std::filesystem::path& folder) {
  // A pid is not enough: hosts share the folder, and exec keeps the pid.
  std::string pattern = folder / (std::to_string(getpid()) + "-XXXXXX");
  pattern += kPartExtension;
  const UniqueFd fd(mkostemps(pattern.data(), static_cast<int>(kPartExtension.size()), O_CLOEXEC));
  if (fd.get() < 0) {
    const int code = errno;
    throw system_error("cannot write in " + folder.string(), code);
  }
  path_ = pattern;
}

void PartWriter::append(const Batch& batch) const {
  const std::string record = encode_record(batch);
  // Writing past the limit raises a signal, which would kill the program.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (std::filesystem::file_size(path_) + record.size() > limit.rlim_cur) {
    throw system_error("cannot write " + path_.string(), EFBIG);
  }
  write_all(open_file(path_, O_WRONLY | O_APPEND).get(), record, path_);
}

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
