#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/error.h"

namespace pcsample {

UniqueFd::~UniqueFd() {
  if (fd_ >= 0) close(fd_);
}

UniqueFd open_file(const std::filesystem::path& path, int flags, unsigned mode) {
  UniqueFd fd(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (fd.get() < 0) {
    const int code = errno;
    const bool reading = (flags & O_ACCMODE) == O_RDONLY;
    throw system_error((reading ? "cannot read " : "cannot write ") + path.string(), code);
  }
  return fd;
}

void write_all(int fd, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (const int code = errno; code != EINTR) {
      throw system_error("cannot write " + path.string(), code);
    }
  }
}

std::string read_file(const std::filesystem::path& path, uint64_t most_bytes) {
  const UniqueFd fd = open_file(path, O_RDONLY);
  const auto check_size = [&](uint64_t size) {
    if (size <= most_bytes) return;
    throw Error(path.string() + " is over the limit of " + std::to_string(most_bytes >> 20) +
                " MiB");
  };
  if (struct stat status{}; fstat(fd.get(), &status) == 0) check_size(status.st_size);
  std::string bytes;
  std::array<char, 65536> block;
  while (const ssize_t count = read(fd.get(), block.data(), block.size())) {
    if (count > 0) {
      check_size(bytes.size() + count);  // a pipe has no size beforehand
      bytes.append(block.data(), count);
    } else if (const int code = errno; code != EINTR) {
      throw system_error("cannot read " + path.string(), code);
    }
  }
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes, path);
}

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "pcsample-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    const int code = errno;
    throw system_error("cannot create " + pattern, code);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace pcsample
