// Marks a thread as running the sampler's code, whose own driver calls fire callbacks too.
#pragma once

namespace pcsample {

class OwnCode {
 public:
  OwnCode() { active_ = true; }
  OwnCode(const OwnCode&) = delete;
  OwnCode& operator=(const OwnCode&) = delete;
  ~OwnCode() { active_ = false; }

  static bool active() { return active_; }

 private:
  static inline thread_local bool active_ = false;
};

}  // namespace pcsample
