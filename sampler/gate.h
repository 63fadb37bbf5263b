// Keeps the program's threads out of the driver while sampling is started or stopped, which
// deadlocks with any thread that is inside.
#pragma once

#include <atomic>
#include <cstdint>

namespace pcsample {

class Gate {
 public:
  // Bracket a driver call. Calls may nest, and a leave() with no enter() is ignored: callbacks can
  // be switched on in the middle of a call.
  void enter();
  void leave();
  static bool inside() { return depth_ > 0; }

  // Holds threads at enter() while it lives. Only one may exist at a time.
  class Closure {
   public:
    explicit Closure(Gate& gate);
    Closure(const Closure&) = delete;
    Closure& operator=(const Closure&) = delete;
    ~Closure();

    // Whether every other thread has left.
    bool empty() const;
    // Whether a thread is being held.
    bool holding() const { return gate_.held_ > 0; }

   private:
    Gate& gate_;
  };

  // Asking whether the GPU is idle would invalidate a stream capture. A thread changes the count
  // only from inside, so it stands still under an empty closure.
  void count_capture(int change) { captures_ += change; }
  bool capturing() const { return captures_ > 0; }

  // The process is exiting: from now on nobody should wait long for the gate to empty.
  void hurry() { hurried_ = true; }
  bool hurried() const { return hurried_; }

 private:
  static inline thread_local uint32_t depth_ = 0;
  std::atomic<int> closed_ = 0;
  std::atomic<int> inside_ = 0;
  std::atomic<int> held_ = 0;
  std::atomic<int> captures_ = 0;
  std::atomic<bool> hurried_ = false;
};

}  // namespace pcsample
