// Estimates how many launches a program makes, and what sampling adds to them, from brief spells
// in which they are counted. CUPTI's cost on the launch path cannot be timed from inside.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace pcsample {

class LaunchMeter {
 public:
  // From any thread. They take no lock.
  void count_launch();
  void count_watched_call();
  void count_tracing() { tracing_ = true; }
  void count_framework() { framework_ = true; }

  struct Reading {
    int64_t launches = 0;
    int64_t cost_ns = 0;
  };

  // From one thread. The reading is scaled from the spell to the `whole_ns` that it stands for.
  void begin_spell();
  Reading end_spell(int64_t spell_ns, int64_t whole_ns);

 private:
  std::atomic<bool> counting_ = false;
  std::atomic<bool> tracing_ = false;
  std::atomic<bool> framework_ = false;
  std::atomic<int64_t> launches_ = 0;
  std::atomic<int64_t> watched_calls_ = 0;
  std::atomic<int64_t> turns_ = 0;  // launches that followed another thread's
  std::atomic<std::thread::id> launcher_;
  int contended_spells_ = 0;  // for which contention is still assumed
};

// The part of launches' `cost_ns` that held the program up, in a span in which the GPU's samples
// add up to `busy_ns` of all its SMs.
int64_t delay_from_launches(int64_t cost_ns, int64_t span_ns, int64_t busy_ns);

}  // namespace pcsample
