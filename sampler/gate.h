// Keeps the program's threads out of the driver while sampling is started or stopped, which
// deadlocks with any thread that is inside.
#pragma once

#include <atomic>
#include <cstdint>

namespace pcsample {

class Gate {
 public:
  // Bracket a driver call. Calls may nest, and a leave() with no enter() counts only as a knock:
  // callbacks can be switched on in the middle of a call.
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
    // Whether another thread has come to the gate, from either side, since it was closed.
    bool knocked() const { return gate_.knocked_; }

   private:
    Gate& gate_;
  };

  // Asking whether the GPU is idle would invalidate a stream capture. A thread changes the count
  // only from inside, so it stands still under an empty closure.
  void count_capture(int change) { captures_ += change; }
  bool capturing() const { return captures_ > 0; }

  // While positive, a thread that may be inside is waiting for the closure's owner, which should
  // not wait long for it in turn.
  void count_hurried(int change) { hurried_ += change; }
  bool hurried() const { return hurried_ > 0; }

 private:
  static inline thread_local uint32_t depth_ = 0;
  std::atomic<int> closed_ = 0;
  std::atomic<int> inside_ = 0;
  std::atomic<bool> knocked_ = false;
  std::atomic<int> captures_ = 0;
  std::atomic<int> hurried_ = 0;
};

}  // namespace pcsample
