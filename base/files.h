// Files and descriptors. Every failure is an Error that names the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace pcsample {

// Owns a file descriptor; negative means none.
class UniqueFd {
 public:
  explicit UniqueFd(int fd = -1) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd();

  int get() const { return fd_; }

 private:
  int fd_;
};

// open(2), close-on-exec.
UniqueFd open_file(const std::filesystem::path& path, int flags, unsigned mode = 0666);

// `path` names the descriptor in errors.
void write_all(int fd, std::string_view bytes, const std::filesystem::path& path);

// A file over `most_bytes`, which is in whole MiB, is an Error.
std::string read_file(const std::filesystem::path& path, uint64_t most_bytes = UINT64_MAX);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// A new folder that only the user can enter, removed with its contents on destruction.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace pcsample
