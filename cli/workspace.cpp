#include "cli/workspace.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/error.h"
#include "base/host.h"
#include "cli/output_path.h"
#include "cli/pulse.h"
#include "store/part.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;

UniqueFd open_lock(const fs::path& folder) {
  return open_file(folder / "lock", O_RDWR | O_CREAT, 0600);
}

// Only on the host that this names does a free lock prove that the launcher is gone.
fs::path host_mark(const fs::path& folder) { return folder / ("host-" + host_name()); }

fs::path whole_path(const fs::path& folder, bool rotate) {
  return folder / (rotate ? "successor" : "replacement");
}

}  // namespace

Workspace::Workspace(const fs::path& output, UniqueFd lock)
    : output_(output),
      folder_(fs::absolute(parts_path(output))),
      lock_(std::move(lock)),
      pulse_(start_pulse(folder_)) {}

// It gets its name only once it is locked, so that nobody takes it for abandoned.
Workspace Workspace::create(const fs::path& output) {
  std::string unnamed = parts_path(output).string() + "-XXXXXX";
  if (mkdtemp(unnamed.data()) == nullptr) {
    const int code = errno;
    throw system_error("cannot write " + output.string(), code);
  }
  try {
    Workspace workspace(output, open_lock(unnamed));
    if (flock(workspace.lock_.get(), LOCK_EX | LOCK_NB) == 0) write_file(host_mark(unnamed), "");
    if (rename(unnamed.c_str(), workspace.folder_.c_str()) != 0) {
      throw Error("another run is writing " + output.string() + "; choose an output with -o, or " +
                  "remove " + parts_path(output).string() + " if that run is over");
    }
    return workspace;
  } catch (const Error&) {
    fs::remove_all(unnamed);
    throw;
  }
}

bool Workspace::exists(const fs::path& output) {
  struct stat status {};
  return lstat(parts_path(output).c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid();
}

std::optional<Workspace> Workspace::adopt(const fs::path& output) {
  if (!exists(output)) return std::nullopt;
  UniqueFd lock = open_lock(parts_path(output));
  const bool locked = flock(lock.get(), LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno == EWOULDBLOCK) return std::nullopt;
  const bool proven = locked && fs::exists(host_mark(parts_path(output)));
  if (!proven && (has_pulse(parts_path(output)) || !exists(output))) return std::nullopt;
  return Workspace(output, std::move(lock));
}

Workspace::~Workspace() {
  if (published_) remove();
}

void Workspace::publish(bool rotate) {
  fs::rename(draft(), whole_path(folder_, rotate));
  resume_publishing();
}

// The settings go first, so that the parts never make a second profile, which would push the
// earlier one out.
bool Workspace::resume_publishing() {
  const bool rotate = fs::exists(whole_path(folder_, true));
  if (!fs::exists(whole_path(folder_, rotate))) return false;
  remove_settings(folder_);
  if (rotate && fs::exists(output_)) fs::rename(output_, fs::path(output_) += ".old");
  fs::rename(whole_path(folder_, rotate), output_);
  return published_ = true;
}

void Workspace::place(const fs::path& path, std::string_view bytes) const {
  write_file(folder_ / "file", bytes);
  fs::rename(folder_ / "file", path);
}

void Workspace::remove() {
  pulse_ = {};
  lock_ = UniqueFd();  // on NFS an open file keeps its folder
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace pcsample
