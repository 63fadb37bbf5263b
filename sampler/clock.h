// The sampler's time.
#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

namespace pcsample {

inline constexpr int64_t kMillisecond = 1'000'000;
inline constexpr int64_t kSecond = 1000 * kMillisecond;

// Nanoseconds since the program was started. It never jumps, whatever the wall clock does.
class RunClock {
 public:
  static void start_at(int64_t unix_ns) {
    origin_ns_ = read<std::chrono::steady_clock>() - (read<std::chrono::system_clock>() - unix_ns);
  }
  static int64_t now() { return read<std::chrono::steady_clock>() - origin_ns_; }

 private:
  template <typename Clock>
  static int64_t read() {
    return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
  }

  static inline int64_t origin_ns_ = 0;
};

inline void sleep_ns(int64_t duration_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(duration_ns));
}

}  // namespace pcsample
