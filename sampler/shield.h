// For every entry into the library: nothing thrown and no change to errno gets into the program.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <exception>

namespace pcsample {

template <typename Action>
void shielded(const Action& action) noexcept {
  const int saved_errno = errno;
  // Cancelling the thread in here would end the process. It is cancelled at its next chance.
  int cancellable = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
  try {
    action();
  } catch (const std::exception&) {
    // Only the part itself or memory fails this far out, and a part that ends early tells of it.
  }
  pthread_setcancelstate(cancellable, nullptr);
  errno = saved_errno;
}

}  // namespace pcsample
