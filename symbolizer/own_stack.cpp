#include "symbolizer/own_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <exception>
#include <memory>

#include "base/error.h"

namespace pcsample {
namespace {

constexpr size_t kBaseStackBytes = size_t{1} << 20;
// Whole pages on every host.
constexpr size_t kGuardBytes = size_t{64} << 10;

struct Task {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

// makecontext passes on only integers.
thread_local Task* starting_task = nullptr;

void run_task() {
  Task& task = *starting_task;
  try {
    task.work();
  } catch (...) {
    task.failure = std::current_exception();
  }
}

}  // namespace

// A thread would do too, but on a busy host each one waits milliseconds for a core.
void run_with_stack(size_t stack_bytes, const std::function<void()>& work) {
  const size_t size = kGuardBytes + kBaseStackBytes + stack_bytes;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) {
    const int code = errno;
    throw system_error("cannot allocate a stack to read a kernel's name", code);
  }
  const auto unmap = [size](void* start) { munmap(start, size); };
  const std::unique_ptr<void, decltype(unmap)> stack(memory, unmap);
  mprotect(memory, kGuardBytes, PROT_NONE);

  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack.ss_sp = memory;
  callee.uc_stack.ss_size = size;
  callee.uc_link = &caller;
  // The program's handlers may expect to run on a stack that they know.
  sigfillset(&callee.uc_sigmask);
  makecontext(&callee, run_task, 0);

  Task task{work};
  starting_task = &task;
  swapcontext(&caller, &callee);
  starting_task = nullptr;
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace pcsample
