// What was so when the host made a call, for when the call's work is told of, much later.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include "store/code.h"

namespace pcsample {

// Calls are known by CUPTI's correlation ids. Safe to call from several threads.
class CallLog {
 public:
  // Far more than the launches that can be queued, or be waiting in CUPTI's buffers.
  static constexpr size_t kMostMarks = 1 << 18;

  // `awaits_start` says that calls are unwanted until the profiler is switched on.
  explicit CallLog(bool awaits_start) : awaits_start_(awaits_start) {}

  void note_label(uint32_t id, Index label);
  void note_profiler(uint32_t id, bool on);

  struct Call {
    int64_t number = 0;  // the id, had it never wrapped around
    Index label = kNone;
    bool wanted = true;
  };
  Call look_up(uint32_t id);
  // Whether a call was looked up whose label may have been forgotten.
  bool overflowed() const { return overflowed_; }

 private:
  struct Mark {
    int64_t number;
    Index value;
  };
  // In order. Only the latest are kept.
  struct Marks {
    std::deque<Mark> kept;
    size_t forgotten = 0;
    size_t found = 0;  // how many were not after the last call to be looked up, forgotten ones too

    const Mark* latest_by(int64_t number);
  };

  int64_t widen(uint32_t id);
  void put(Marks& marks, uint32_t id, Index value);

  const bool awaits_start_;
  std::mutex mutex_;
  int64_t latest_ = 0;
  Marks labels_;
  Marks switches_;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace pcsample
