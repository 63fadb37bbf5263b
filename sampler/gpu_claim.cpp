#include "sampler/gpu_claim.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"

namespace pcsample {
namespace {

constexpr int kPidBits = 22;  // Linux has no more
constexpr int kOffsetBits = 62;

}  // namespace

void GpuClaim::Unmapper::operator()(void* page) const { munmap(page, 1); }

// The claim is a lock on a range of /dev/zero, which every user of a host can write, and which
// leaves no file behind. The range starts where the UUID says, and is as long as the holder's pid.
// A mapping keeps the lock after the descriptor is closed, which the program might otherwise do.
GpuClaim::GpuClaim(std::string_view uuid) {
  const UniqueFd zero(open("/dev/zero", O_RDWR | O_CLOEXEC));
  const uint64_t slot = content_hash(uuid) >> (64 - kOffsetBits + kPidBits);
  struct flock range {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(slot << kPidBits),
    .l_len = getpid()
  };
  if (fcntl(zero.get(), F_OFD_SETLK, &range) != 0) {
    if (fcntl(zero.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) {
      rival_ = range.l_len;
    }
    return;
  }
  void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, zero.get(), 0);
  if (page == MAP_FAILED) return;
  page_.reset(page);
  madvise(page, 1, MADV_DONTFORK);
}

}  // namespace pcsample
