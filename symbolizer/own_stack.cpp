#include "symbolizer/own_stack.h"

#include <pthread.h>

#include <csignal>
#include <future>

#include "base/error.h"

namespace pcsample {
namespace {

// The host program's thread-local variables are carved out of this too.
constexpr size_t kBaseStackBytes = size_t{4} << 20;

using Task = std::packaged_task<void()>;

void* run_task(void* task) {
  (*static_cast<Task*>(task))();
  return nullptr;
}

}  // namespace

void run_with_stack(size_t stack_bytes, const std::function<void()>& work) {
  Task task(std::cref(work));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kBaseStackBytes + stack_bytes);

  // A new thread inherits its creator's signal mask.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread;
  const int failure = pthread_create(&thread, &attributes, run_task, &task);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw system_error("cannot start a thread to read kernel names", failure);

  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace pcsample
