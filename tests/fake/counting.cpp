#include "tests/fake/counting.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "tests/fake/gpu.h"

namespace {

std::atomic<uint64_t> allocations = 0;
std::atomic<uint64_t> locks = 0;

}  // namespace

uint64_t fake::launch_allocations() { return allocations; }
uint64_t fake::launch_locks() { return locks; }

// The program's definitions come before libc's, for the injected library too.
extern "C" {

#ifdef PCSAMPLE_SANITIZED

// A sanitizer needs malloc and the locks for itself, so nothing is counted. ThreadSanitizer does
// not know this lock, and is given one that it does.
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* end) noexcept {
  timespec now{};
  timespec real_end{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &real_end);
  real_end.tv_sec += end->tv_sec - now.tv_sec;
  return pthread_mutex_timedlock(mutex, &real_end);
}

#else

void* __libc_malloc(size_t size);  // NOLINT(bugprone-reserved-identifier)

void* malloc(size_t size) noexcept {
  if (fake::in_launch_callback()) ++allocations;
  return __libc_malloc(size);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static const auto real =
      reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  if (fake::in_launch_callback()) ++locks;
  return real(mutex);
}

#endif
}
